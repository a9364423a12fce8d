#!/bin/bash
# libcpudwell on perf's driver, with two core types; and the module's refusal to load beside it.
# boards: arm64-6.1 arm64-6.12 armhf-6.1
# shellcheck source=tests/board/lib.sh
source "$(dirname "$0")/../lib.sh"

if [[ $BOARD_ARCH == arm64 ]]; then board=(--cpus 4 --icount 2); else board=(); fi
boot "${board[@]}" <<'END'
big=$(($(nproc) - 1))
insmod /board/modules/cpudwell_pmu.ko 2>refusal || dmesg | tail -n 3 >>refusal
journey="cpu=0+increments=100+cpu=$big+increments=20+cpu=0+increments=3"
library-probe r0:k,page-faults "$journey" touch=50 thread fork >by_call
as-user library-probe cycles 2>denied || true
library-probe r0,r0,r0,r0,r0,r0,r0,r0 2>too_many || true

# Pinned events on a CPU come before a thread's, and these leave it no counter there.
user_access=/proc/sys/kernel/perf_user_access
[ ! -e $user_access ] || echo 1 >$user_access
perf stat -o perf -C $big -e '{r0,r0,r0,r0,r0,r0}:D' \
	taskset -c 0 library-probe r0:k "$journey" increments=5 >crowded

[ -e $user_access ] || exit 0
library-probe r0:k,cycles "$journey" thread fork storm=3000 >in_user_mode
taskset -c 0 library-probe instructions loop=1000000 "loop=1000000+cpu=$big+loop=1000000" >loops
library-probe instructions:uk >user_cost
library-probe -k instructions:uk >call_cost
taskset -c 0 library-probe armv8_cortex_a53/config=0/k increments=5 "$journey" >little_only
library-probe r0:k "sh=echo 0 >$user_access" increments=5 >withdrawn
library-probe r0:k increments=5 >not_granted
END

check_text "the module refuses to load beside perf's driver" refusal "perf's driver owns the PMU"
check_json "a system call follows the thread across core types" by_call \
	'.method == "perf_call" and .steps[0].counts[0] == 123'
check_json "software events count beside the PMU's" by_call '.steps[1].counts[1] | . >= 50 and . < 60'
check_json "a handle is of no use to another thread or a child" by_call \
	'[.steps[2:][].status] == ["misused", "misused"]'
check_text "a refusal names its cause" denied 'perf_event_paranoid'
check_text "too many events are refused, not multiplexed" too_many 'try fewer'
check_json "a region in which the counters were taken away is invalid, and the next is right" crowded \
	'.steps[0].status == "not_counting" and .steps[1] == {status: "ok", counts: [5]}'
[[ $BOARD_ARCH == arm64 ]] || exit 0

check_json "user mode follows the thread across core types" in_user_mode \
	'.method == "perf_user" and .steps[0].counts[0] == 123'
check_json "user mode does not fault in another thread or a child" in_user_mode \
	'[.steps[1:3][].status] == ["misused", "misused"]'
check_json "threads that are moved and signalled all count exactly" in_user_mode \
	'.storm == {valid: 12000, invalid: 0, wrong: 0}'
# The emulator adds some of the other CPUs' instructions.
check_json "a known loop gives its instructions" loops '.empty < 10 and
	(.steps[0].counts[0] | . >= 1e6 and . < 1.2e6) and (.steps[1].counts[0] | . >= 2e6 and . < 2.4e6)'
# shellcheck disable=SC2016
check_json "a user-mode read costs at most a fifth of read()" user_cost \
	'.cost > 0 and .cost <= 0.2 * $call[0].cost' --slurpfile call call_cost
check_json "a visit to a core type without the event makes the region invalid" little_only \
	'.steps[0].counts == [5] and .steps[1].status == "migrated"'
check_json "when user access is withdrawn, one region is invalid and the next is right" withdrawn \
	'.steps[0].status == "not_counting" and .steps[1].counts == [5]'
check_json "without user access the kernel is asked" not_granted \
	'.method == "perf_call" and .steps[0].counts == [5]'
echo "instructions in a read: $(jq .cost user_cost) in user mode, $(jq .cost call_cost) by read()"
