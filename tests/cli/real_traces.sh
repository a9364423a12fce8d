#!/usr/bin/env bash
# Traces from real devices, in the folder that CPUDWELL_TRACES names, against the values that an
# independent calculator gave for them in its expected/. That calculator infers nothing, so each
# of our values lies between its value and that plus the CPU's unknown time.
# shellcheck source=tests/lib.sh disable=SC2016
source "$(dirname "$0")/../lib.sh"
[[ -n ${CPUDWELL_TRACES:-} ]] || skip "CPUDWELL_TRACES is not set"
need jq trace-cmd

disagreements='
	def outside($ours; $theirs; $unknown): $ours < $theirs or $ours > $theirs + $unknown;
	def compare($what; $ours; $theirs; $unknown):
		($ours + $theirs | del(.unknown) | keys[]) as $key
		| select(outside($ours[$key] // 0; $theirs[$key] // 0; $unknown // 0))
		| "\($what) \($key): \($ours[$key]), not \($theirs[$key]) + \($unknown // 0)";
	$expected[0] as $e
	| compare("window"; .window | {duration_ns}; $e.window | {duration_ns}; 0),
	  (($e.cpus | to_entries[]) as {key: $n, value: $theirs}
	   | (first(.cpus[] | select(.cpu == ($n | tonumber))) // {}) as $ours
	   | compare("CPU \($n) frequency"; $ours.frequency_ns; $theirs.freq_ns; $theirs.freq_ns.unknown),
	     compare("CPU \($n) active frequency"; $ours.frequency_active_ns; $theirs.freq_active_ns;
		     ($theirs.freq_ns.unknown // 0) + ($theirs.idle_ns.unknown // 0)),
	     compare("CPU \($n) idle"; $ours.idle_ns; $theirs.idle_ns; $theirs.idle_ns.unknown),
	     compare("CPU \($n)"; $ours | {busy_ns}; $theirs | {busy_ns}; $theirs.sched_unknown_ns),
	     compare("CPU \($n)"; $ours | {switches}; {switches: $theirs.context_switches}; 0))'

# agrees DESCRIPTION EXPECTED FILE
agrees() {
	cpudwell report --format json "$3" >report.json
	jq -r --slurpfile expected "$2" "$disagreements" report.json >found
	check_no_text "$1 agrees" found .
	check_json "$1 conserves time and loses nothing" report.json 'conserved and .quality.lost_events == 0'
}

for expected in "$CPUDWELL_TRACES"/expected/*.json; do
	for trace in "$CPUDWELL_TRACES/$(basename "$expected" .json)".*; do
		name=$(basename "$trace")
		agrees "$name" "$expected" "$trace"
		[[ $name == *.dat ]] || continue
		agrees "$name through a pipe" "$expected" <(cat "$trace")
		agrees "$name in the plugins' style" "$expected" <(trace-cmd report -t -i "$trace")
		agrees "$name in the raw style" "$expected" <(trace-cmd report -t -R -i "$trace")
	done
done
