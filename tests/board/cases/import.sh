#!/usr/bin/env bash
# A real kernel's ftrace text and trace.dat, made on a board and read here.
# shellcheck source=tests/board/lib.sh disable=SC2016
source "$(dirname "$0")/../lib.sh"
need trace-cmd

boot --timeout 240 <<'END'
t=/sys/kernel/tracing
run() {
	echo 0 > $t/tracing_on
	echo mono > $t/trace_clock
	echo 1 > $t/options/record-tgid
	echo sched_switch sched_wakeup sched_wakeup_new sched_migrate_task cpu_idle cpu_frequency > $t/set_event
	echo 1 > $t/tracing_on
	"$@"
	echo 0 > $t/tracing_on
}
run board-load spin 3 500 1
cat $t/trace > whole.txt
trace-cmd extract -o whole.dat > /dev/null 2>&1

echo 8 > $t/buffer_size_kb
run board-load pingpong 2 300 1
cat $t/trace > wrapped.txt
trace-cmd extract -o wrapped.dat > /dev/null 2>&1
END

for trace in whole.txt whole.dat wrapped.txt wrapped.dat; do
	cpudwell report --format json "$trace" >"$trace.json"
done
check_json "the kernel's text gives all three measures, with nothing lost or repaired" whole.txt.json \
	'conserved and all(.quality.source[]; . == "tracepoint")
	 and .quality.lost_events == 0 and .quality.repairs == 0'
check_json "three pinned spinners make a depth of three" whole.txt.json \
	'[cpu(1).depth_ns | to_entries[] | select((.key | tonumber? // 0) >= 3) | .value] | add > 300e6'
check_json "trace.dat agrees, but for the text's rounding to microseconds" whole.dat.json \
	'[.cpus, $text[0].cpus] | transpose
	 | all(.[1] as $other | .[0] | .switches == $other.switches
		and (.switches as $n | .busy_ns // 0 | near($other.busy_ns // 0; 1000 * ($n + 1))))' \
	--slurpfile text whole.txt.json
# A trace.dat has the number lost only if the ring's page had room for it.
for trace in wrapped.txt wrapped.dat; do
	check_json "$trace shows the overwritten events as lost, and their time as unknown" "$trace.json" \
		'conserved and .quality.lost_events > 0 and cpu(1).depth_ns.unknown > 0'
done
check_json "the text's header gives their number" wrapped.txt.json '.quality.lost_events == $lost' \
	--argjson lost "$(awk -F '[ /]' '/entries-written/ { print $5 - $4 }' wrapped.txt)"
