# Filters that check_json offers to every test.

def near($truth; $margin): type == "number" and (. - $truth | fabs) <= $margin;

def within_percent($truth; $percent): near($truth; $truth * $percent / 100);

def counter($name): first(.counters[] | select(.event == $name));

def cpu($number): first(.cpus[] | select(.cpu == $number));

# Every breakdown adds up to the window, to the nanosecond.
def conserved:
	.window.duration_ns as $window
	| [(.cpus[] | .frequency_ns, .idle_ns, .depth_ns), .clusters[].depth_ns, .system.depth_ns]
	| all(add == $window);
