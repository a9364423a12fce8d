#!/bin/bash
# Counts over time: they add up, follow a core that never idles, and wake none that sleeps.
# boards: arm64-6.1 arm64-6.12
# shellcheck source=tests/board/lib.sh
source "$(dirname "$0")/../lib.sh"

boot --icount 2 <<'END'
taskset -p 1 $$ >/dev/null
board-governor performance
record() {
	out=$1; shift
	cpudwell record -o $out.dwell "$@" 2>/dev/null
	cpudwell report $out.dwell --interval 200ms --format json -o $out.json
}
record busy -e r0,cycles -- sh -c 'board-load spin 1 2000 5 & board-load increments 2:77; sleep 3'
record defaults -- board-load spin 1 500 5
record crowded -e r11,r11,r11,r11,r11,r11,r11,r11,r11,r11,cpu-clock -- board-load spin 1 1000 5
record hotplug -e r0,cycles -- sh -c 'board-load increments 5:100
	echo 0 >/sys/devices/system/cpu/cpu5/online; sleep 1; echo 1 >/sys/devices/system/cpu/cpu5/online
	sleep 0.5; board-load increments 5:23; board-load spin 1 1000 5'

calls() { grep 'Function call' /proc/interrupts | awk '{for (i = 3; i <= 9; i++) print $i}' >$1; }
cpudwell record -o idle.dwell --duration 40s 2>/dev/null &
sleep 15
calls before
sleep 20
calls after
wait
END

check_json "the steps add up to the exact total" busy.json \
	'counter("r0").value == 77 and ([.series[] | counter("r0").value] | add) == 77'
check_json "a core that never idles reports in every step" busy.json \
	'[.series[1:9][] | counter("cycles").per_cpu_per_second["5"]] | all(within_percent(1e9; 1))'
check_json "and not once it sleeps" busy.json \
	'[.series[11:14][] | counter("cycles").per_cpu["5"] // 0] | add < 1e8'
check_json "the defaults are not multiplexed" defaults.json \
	'counter("instructions").value > 0 and all(.counters[]; .status != "scaled")'
check_json "too many events are scaled" crowded.json \
	'.counters[:10] | all(.status == "scaled" and (.per_cpu["5"] | within_percent(1e9; 10)))'
check_json "and the software event is not" crowded.json 'counter("cpu-clock").status == "counted"'
check_json "hotplug loses nothing" hotplug.json 'counter("r0").value == 123'
check_json "and sampling resumes" hotplug.json \
	'[.series[-5:-1][] | counter("cycles").per_cpu["5"]] | all(. > 1e8)'
# Reading a core is a function call interrupt, so once a second would give each of them 20. The
# kernel's own threads bring some to a few.
paste before after | awk '{print $2 - $1}' | jq -s sort >calls.json
check_json "sleeping cores are not read" calls.json 'length == 7 and .[2] < 5'
