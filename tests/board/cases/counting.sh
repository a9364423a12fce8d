#!/bin/bash
# Counting on two core types, against exact numbers of software increments.
# shellcheck disable=SC2016 # jq and the wrapped shells expand their own variables
# boards: arm64-6.1 arm64-6.12
# shellcheck source=tests/board/lib.sh
source "$(dirname "$0")/../lib.sh"

boot <<'END'
count() { out=$1; shift; cpudwell stat --counters-only --format json -o $out.json "$@"; }
both='board-load increments 1:1234 5:99999'
cpudwell stat -e r0 --format json -o sum.json -- $both
cpudwell stat -x, -e r0 -o sum.csv -- $both
count cpus -A -e r0 -- board-load increments 1:1234 5:99999 2:7 6:500
count system -a -e r0 -- $both
count some -C 0-1 -e r0 -- $both
count one_pmu -e armv8_cortex_a53/event=0/ -- $both
count group -e '{r0,cycles,page-faults}' -- $both
count tree -e r0 -- sh -c "$both & board-load pingpong 2 200 0 4; board-load migrate 3 200; wait"
count series -I 20 -e r0,cycles -- sh -c "board-load migrate 2 300; $both"
taskset 2 cpudwell stat --counters-only -e r0,cycles,task-clock -o little.txt -- board-load increments 1234
taskset 2 cpudwell stat --counters-only -e r0,cycles -o little.json -- board-load increments 1234

many=r11,r11,r11,r11,r11,r11,r11,r11,r11,r11,r11,r11
turns='taskset 2 board-load spin 1 300; taskset 20 board-load spin 1 900'
count mixed -e task-clock,$many -- sh -c "$turns"
count mixed_cpus -A -e task-clock,$many -- sh -c "$turns"
count unscaled --no-scale -e task-clock,$many -- sh -c "$turns"
big=$(echo $many | sed 's|r11|armv8_cortex_a72/event=0x11/|g')
count big_only -e task-clock,r11,$big -- sh -c "$turns"
count weak -e "task-clock,{$many}:W" -- sh -c "$turns"
cpudwell stat -e '{r11,r11,r11,r11,r11,r11,r11,r11}' -- touch started 2>group.err || echo $? >group.status
count full -e '{r11,r0,r0,r0,r0,r0,r0}' -- $both

mkdir /sys/fs/cgroup/a /sys/fs/cgroup/b
count cgroups -e r0,r0 -G a,b -- sh -c "board-load increments 1:5
	echo \$\$ >/sys/fs/cgroup/a/cgroup.procs; $both
	echo \$\$ >/sys/fs/cgroup/b/cgroup.procs; board-load increments 2:42"

mkfifo /tmp/gate
sh -c "read go </tmp/gate; $both" &
count attached -e r0 -p $! -- sh -c "echo >/tmp/gate; sleep 1"

replug='board-load increments 5:100; taskset -p 1 $$ >/dev/null
	echo 0 >/sys/devices/system/cpu/cpu5/online; sleep 1; echo 1 >/sys/devices/system/cpu/cpu5/online
	sleep 0.5; board-load increments 5:23'
count hotplug -a -e r0,cpu-clock -- sh -c "$replug"
count hotplug_task -A -e r0 -- sh -c "$replug"
echo 0 >/sys/devices/system/cpu/cpu6/online
count late_cpu -a -e r0 -- sh -c 'echo 1 >/sys/devices/system/cpu/cpu6/online; sleep 0.5; board-load increments 6:9'

as-user cpudwell stat -x, -- true 2>denied.err || echo $? >denied.status
echo 2 >/proc/sys/kernel/perf_event_paranoid
as-user cpudwell stat --format json -o user.json -- sh -c "$turns"
as-user cpudwell stat -e cycles --format json -o user_cycles.json -- sh -c "$turns"
END

exact() { echo ".counters[0] | .value == $1 and .status == \"counted\" and .running_share == 1"; }
check_json "the sum over both PMUs" sum.json "$(exact 101233) and .event == \"r0\""
check_json "with the split beside it" sum.json '.counters[0].per_cluster == {"0": 1234, "1": 99999}'
check_text "one row in perf's CSV" sum.csv '^101233,,r0,[0-9]+,100.00,,$'
check_json "a migrating thread's cores add up, unscaled" cpus.json \
	"$(exact 101740) and ([.per_cpu[]] == [0, 1234, 7, 0, 0, 99999, 500, 0])"
check_json "system-wide" system.json "$(exact 101233) and .per_cpu[\"5\"] == 99999"
check_json "-C" some.json "$(exact 1234) and (.per_cpu | keys) == [\"0\", \"1\"]"
check_json "one PMU by name is not scaled up" one_pmu.json "$(exact 1234)"
check_json "a group with a software event" group.json \
	"($(exact 101233)) and (counter(\"page-faults\") | (.per_cluster | add) == .value and .value > 0)"
check_json "switching and migrating are not multiplexing" tree.json "$(exact 101233)"
check_json "nor is reading while it runs" series.json \
	"($(exact 101233)) and all(.series[].counters[]; .status != \"scaled\")"
check_json "a core type that it never ran on" little.json \
	"$(exact 1234) and .cluster_status == {\"0\": \"counted\", \"1\": \"did_not_run\"}"
check_text "says so" little.txt 'r0 +1,234 +1,234 +did not run'

# The emulator's cycles follow the clock at 1 GHz.
follows_clock='.counters[0] as $clock | .counters[1:] | all(
	(.value | within_percent($clock.value; 5)) and
	(.per_cluster["0"] | within_percent($clock.per_cluster["0"]; 10)) and
	(.per_cluster["1"] | within_percent($clock.per_cluster["1"]; 10)))'
for file in mixed mixed_cpus weak; do
	check_json "$file: multiplexing is scaled within each core type" $file.json \
		"($follows_clock) and all(.counters[1:][]; .status == \"scaled\" and .running_share < 0.9)"
done
check_json "--no-scale" unscaled.json \
	'.counters[0].value as $clock | .counters[1:] | all(.value < 0.9 * $clock and .status == "scaled")'
check_json "a crowded PMU does not scale the other" big_only.json \
	'.counters[1].cluster_status == {"0": "counted", "1": "scaled"}'
check_json "and is scaled to its own time alone" big_only.json \
	'.counters[0].per_cluster["1"] as $big | .counters[2:] | all(.value | within_percent($big; 10))'
check_text "a group that is one too large is named, with the limit" group.err \
	'group \{r11,.*needs 8 counters.*only 7'
check "before the command starts" test ! -e started -a "$(cat group.status)" = 64
check_json "one that just fits counts" full.json '[.counters[1:][].value] == [range(6) | 101233]'

check_json "-G" cgroups.json '[.counters[] | [.cgroup, .value, .status]] == [["a", 101233, "counted"], ["b", 42, "counted"]]'
check_json "-p" attached.json "$(exact 101233)"

check_json "hotplug loses nothing, and counting resumes" hotplug.json "$(exact 123)"
check_json "the time offline is not counted" hotplug.json \
	'counter("cpu-clock").per_cpu | .["4"] - .["5"] > 1e9 and .["5"] > 3e8'
check_json "the same for a command" hotplug_task.json "$(exact 123)"
check_json "a CPU that was offline at the start" late_cpu.json "$(exact 9)"

check_text "a user who may count nothing is told why" denied.err perf_event_paranoid
check "and it is a failure" test "$(cat denied.status)" = 125
check_json "an ordinary user gets user mode" user.json 'counter("cycles:u").value > 0'
check_json "and no false zero" user.json 'counter("context-switches") | .value == null and (.reason | test("kernel"))'
for file in user user_cycles; do
	check_json "$file: and the time on each cluster" $file.json \
		'.command.clusters | map(.run_ns) | .[0] > 1e8 and .[1] > .[0]'
done
