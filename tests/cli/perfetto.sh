#!/usr/bin/env bash
# Perfetto traces, decoded by protoc with no schema: the field numbers here are Perfetto's own.
# shellcheck source=tests/lib.sh disable=SC2016
source "$(dirname "$0")/../lib.sh"
need jq protoc

# Gives an array of packets and of kernel events, each with its fields under paths such as "11.30".
decode() {
	protoc --decode_raw | awk '
		function emit() { if (fields) print "{" substr(fields, 2) "}"; fields = "" }
		/^ *[0-9]+ \{$/ { path[++depth] = $1; next }
		/^ *\}$/ { if (--depth == 0 || (depth == 2 && path[2] == 1)) emit(); next }
		{
			key = $1 + 0
			sub(/^ *[0-9]+: /, "")
			if (/^"/) { gsub(/\\./, "?") } else if (/^0x/) { $0 = "\"" $0 "\"" }
			if ($0 == "18446744073709551615") $0 = -1
			if (depth == 2 && path[2] == 1 && key == 1) { cpu = $0; next }
			for (i = depth; i > 1; i--) key = path[i] "." key
			if (!fields && path[2] == 1) fields = ",\"cpu\":" cpu
			fields = fields ",\"" key "\":" $0
		}' | jq -s .
}

# Series are arrays of [time, value].
tools='
	def events($field; $cpu): [.[] | select(.["1.2.\($field)"] and .cpu == $cpu) | [.["1.2.1"], .["1.2.\($field)"]]];
	def track($name): first(.[] | select(.["60.2"] == $name) | .["60.1"]) as $id
		| [.[] | select(.["11.11"] == $id and .["11.9"] == 4) | [.["8"], .["11.30"]]];
	def residency($until): [., .[1:] + [[$until]]] | transpose
		| reduce .[] as [$from, $to] ({}; .["\($from[1])"] += $to[0] - $from[0])
		| with_entries(select(.value > 0));'

write_trace atrace 3000 truth.json >trace.txt
cpudwell report --format perfetto --clusters 0-1,2-3 trace.txt | decode >trace.json
holds() {
	check_json "$1" trace.json "$tools"'$truth[0] as $t | (5e12 + $t.duration_ns) as $until | '"$2" \
		--slurpfile truth truth.json
}
holds "switches give each CPU's busy time" \
	'[events("4.6"; range(4)) | residency($until) | del(.["0"]) | add] == [$t.cpus[].busy_ns]'
holds "each switch takes off the thread that the last put on" \
	'[range(4) as $cpu | (events("4.2"; $cpu) | map(.[1])[1:]) == (events("4.6"; $cpu) | map(.[1])[:-1])] | all'
holds "frequency events give the residency" \
	'[events("11.1"; range(4)) | residency($until)] == [$t.cpus[].frequency_ns]'
holds "idle events give the residency" \
	'[events("13.1"; range(4)) | map(.[1] |= if . == 4294967295 then "active" else . end) | residency($until)]
	 == [$t.cpus[].idle_ns]'
holds "depth tracks give each CPU's depth" \
	'[track("CPU \(range(4)) depth") | residency($until)] == [$t.cpus[].depth_ns]'
holds "and the system's" '(track("System depth") | residency($until)) == $t.system_depth_ns'
holds "clusters have tracks" 'track("cluster1 depth") | length > 100'
holds "wake-ups are written as sched_waking" \
	"[.[] | select(.[\"1.2.20.2\"] and .[\"1.2.20.5\"] == .cpu)] | length == $(grep -c ' sched_wakeup:' trace.txt)"
holds "threads have names and processes" \
	'any(.[]; .["1.2.4.6"] == 108 and .["1.2.4.5"] == "kworker/0:1H")
	 and any(.[]; .["2.2.1"] == 109 and .["2.2.3"] == 108)'

grep -v cpu_frequency trace.txt | cpudwell report --format perfetto - | decode >trace.json
holds "without frequencies, idle states get a track of their own" 'track("CPU 0 idle state") | length > 10'

write_perfetto | decode >stream.json
stream_holds() { check_json "$1" stream.json "$tools$2"; }
stream_holds "the kernel is named" 'any(.[]; .["45.1.1"] == "Linux" and .["45.1.3"] == "6.1.0")'
stream_holds "a domain's frequency is on each CPU from the start, and 0 after a gap" \
	'[events("11.1"; 0, 1)] | unique == [[[10e6, 500000], [20e6, 900000], [41e6, 0]]]'
stream_holds "the window begins with what was running, and nothing follows it" \
	'events("4.6"; 0) == [[10e6, 7]]'
stream_holds "counts become rates, scaled if multiplexed, and -1 if not counted" \
	'track("cycles, CPU 1") == [[10e6, 5000], [20e6, 10000], [30e6, -1], [40e6, -1]]'
stream_holds "the bundle after a gap says so" 'any(.[]; .cpu == 1 and .["1.3"] == 1)'
