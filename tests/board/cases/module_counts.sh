#!/bin/bash
# cpudwell on a board without a PMU node, where every count comes from cpudwell_pmu.ko.
# boards: arm64-6.1 arm64-6.12 armhf-6.1
# shellcheck source=tests/board/lib.sh
source "$(dirname "$0")/../lib.sh"

# One CPU has the emulator's instruction count to itself. Without cpuidle, cycles follow the clock.
boot --pmu none --cpus 1 --icount 0 --idle none <<'END'
insmod /board/modules/cpudwell_pmu.ko user_access=1
cpudwell stat --counters-only -e instructions:u --format json -o short -- board-load instructions 20000000
cpudwell stat --counters-only -e instructions:u --format json -o long -- board-load instructions 220000000
library-probe instructions loop=2 loop=1000002 >loops
library-probe instructions:uk >user_cost
library-probe -k instructions:uk >call_cost
cpudwell stat --counters-only -e cycles,cycles:k --format json -o wraps -- sleep 20
END

# The CPU's count includes cpudwell's own instructions, which vary a little.
# shellcheck disable=SC2016
check_json "a known loop gives its instructions" long \
	'.counters[0].value - $short[0].counters[0].value - 2e8 | fabs < 1e5' --slurpfile short short
check_json "the library gives them exactly" loops \
	'.empty < 10 and .steps[1].counts[0] - .steps[0].counts[0] == 1000000'
check_json "the cycle counter and an event counter pass 2^32 several times" wraps \
	'[.counters[].value] | length == 2 and all(. > 19.9e9 and . < 20.2e9)'
# shellcheck disable=SC2016
check_json "a user-mode read costs at most a fifth of the system call" user_cost \
	'.cost > 0 and .cost <= 0.2 * $call[0].cost' --slurpfile call call_cost
echo "instructions in a read: $(jq .cost user_cost) in user mode, $(jq .cost call_cost) by ioctl()"

if [[ $BOARD_ARCH == arm64 ]]; then board=(--cpus 4 --icount 2); else board=(); fi
boot --pmu none "${board[@]}" <<'END'
online=/sys/devices/system/cpu/cpu1/online
count() {
	output=$1
	shift
	cpudwell stat --format json -o $output "$@"
}
cpudwell doctor >doctor_before || true
insmod /board/modules/board_power.ko
echo 0 >$online
insmod /board/modules/cpudwell_pmu.ko
count joins -e r0 -- sh -c "echo 1 >$online; board-load increments 0:5 1:60"

count exact -e r0,r0:u,cache-misses,r41,cycles -- board-load increments 0:1234 1:99999
count hotplug -e r0 -- sh -c "board-load increments 1:100; echo 0 >$online; sleep 0.1
	echo 1 >$online; board-load increments 1:20; echo 0 >$online"
count returns -e r0 -- sh -c "echo 1 >$online; board-load increments 1:7"
power_down='taskset -c 1 sh -c "echo >/proc/board_power"'
count power -e r0,cycles -- sh -c "board-load increments 1:100; $power_down; sleep 0.2
	board-load increments 1:20; echo 1 >/sys/module/board_power/parameters/refuse; $power_down
	echo 0 >/sys/module/board_power/parameters/refuse; board-load increments 1:3"
cat /proc/board_power >power_downs
count crowded -e r0,r0:k,r0:u,r41,r42,r43,r44 -- board-load increments 1:3

cpudwell stat -- true 2>text
cpudwell stat -e cycles -- sh -c 'cpudwell stat -e cycles -- true 2>busy' 2>/dev/null || true
cpudwell record -e r0 -o run.dwell -- board-load increments 0:11 1:22 2>/dev/null
cpudwell report --format json -o recorded run.dwell
deny-perf ENOSYS cpudwell stat -e r0,page-faults --format json -o no_perf -- \
	sh -c 'board-load increments 1:44; sleep 0.2'
cpudwell top -e cycles --interval 100ms --count 2 --format json -o top
cpudwell list >list
echo 1 >/proc/sys/kernel/perf_event_paranoid
as-user cpudwell stat -e cycles,page-faults --format json -o not_root -- true
cpudwell doctor >doctor || true
END

check_json "software increments are exact on each CPU" exact '.counters[0].per_cpu | .["0"] == 1234 and .["1"] == 99999'
check_json "a filter applies" exact '.counters[1] | .status == "counted" and .value == 0'
check_json "an event that the core lacks, or may lack, is never 0" exact \
	'[.counters[2,3] | .status, .value] == ["not_supported", null, "not_counted", null]'
check_json "a CPU that was offline at loading joins in" joins '.counters[0] | .value == 65 and .per_cpu["1"] == 60'
check_json "counts survive hotplug during a run" hotplug '.counters[0] | .value == 120 and .status == "counted"'
check_json "a CPU that was offline before a run joins in" returns '.counters[0].value == 7'
check_json "counts carry on through power-downs, made or called off" power \
	'.counters[0].value == 123 and .counters[1].per_cpu["1"] < 1.5 * .window.duration_ns'
check_json "which did spoil the registers" power_downs '.power_downs >= 2'
check_json "events beyond the counters are not counted" crowded '.counters[0].value == 3 and .counters[6].value == null'
check_text "the output says that counts are per CPU" text 'cannot tell threads apart'
check_text "a second cpudwell is told that the module is busy" busy 'another program'
check_json "a recording has the counts" recorded '.counters[] | select(.event == "r0") | .value == 33'
check_json "top has them" top 'last.counters[0].value > 0' --slurp
check_json "without perf_event_open, counts come from the module and residency from totals" no_perf '
	.counters[0].value == 44 and .counters[1].status == "not_supported" and
	.quality.source.frequency == "kernel_totals"'
check_json "an ordinary user still has software events" not_root \
	'.counters[0].status == "not_supported" and .counters[1].value > 0'
check_text "list shows the module's events" list '^  sw_incr '
check_no_text "and only those that the core has" list '^  l1d_cache_refill '
check_text "doctor says how to build the module" doctor_before 'src/kmod'
check_text "and why events can stay at zero" doctor 'prohibits'
