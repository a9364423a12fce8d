#!/usr/bin/env bash
# shellcheck disable=SC2016 # jq has variables too
# Depth and idle time on this kernel, against what the workload and sysfs say.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
need_tracing

# The command's own figures hold however busy the machine is: a rival only turns run into wait.
cpudwell stat --format json -o spin.json -- board-load spin 3 2000 0
check_json "time is conserved" spin.json conserved
check_json "three spinners are runnable throughout" spin.json '
	.command.depth_ns["3"] + .command.depth_ns.unknown > 1.8e9'
check_json "their CPU is at least three deep" spin.json '
	cpu(0).depth_ns | (.["0"] // 0) + (.["1"] // 0) + (.["2"] // 0) < 0.15 * add'
check_json "run and wait make 6 s" spin.json '
	.command | .run_ns + .wait_ns + 3 * .depth_ns.unknown | within_percent(6e9; 10)'
check_json "they run for one CPU's worth, and wait for two" spin.json '
	.command.run_ns < 1.05 * .window.duration_ns and .command.wait_ns > 1.8 * .command.run_ns'
check_json "run time is the kernel's task clock" spin.json '
	counter("task-clock").value as $clock | .command.depth_ns.unknown as $unknown
	| .command.run_ns | near($clock; 0.02 * $clock + $unknown)'
check_json "the spinners are its busiest threads" spin.json '
	.command.threads[:3] | length == 3 and all(.name == "board-load" and .wait_ns > .run_ns)'

cpudwell stat --format json -o idle.json -- sleep 2
check_json "a sleeping command neither runs nor waits" idle.json '
	.command | .run_ns < 2e8 and .depth_ns["0"] + .depth_ns.unknown > 1.9e9'
check_json "the self-check agrees" idle.json '.quality.self_check.status == "agrees"'
check_json "the idle task is no thread" idle.json '.threads | all(.tid > 0)'

# The kernel books a sleep when it ends, so these readings are taken on the CPU itself.
if [[ -e /sys/devices/system/cpu/cpu0/cpuidle/state0 ]]; then
	cpudwell stat --format json -o sysfs.json -- taskset -c 0 bash -c '
		cat /sys/devices/system/cpu/cpu0/cpuidle/state*/time >before; sleep 3
		cat /sys/devices/system/cpu/cpu0/cpuidle/state*/time >after'
	check_json "idle time agrees with sysfs within 1% of the window" sysfs.json '
		.window.duration_ns as $window | cpu(0).idle_ns
		| ($window / 100 + .unknown + ($window - 3e9)) as $margin
		| $window - .active - .unknown | near((($after | add) - ($before | add)) * 1000; $margin)' \
		--slurpfile before before --slurpfile after after
fi
