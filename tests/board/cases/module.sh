#!/bin/bash
# cpudwell_pmu.ko on a board without a PMU node: its device, its life, and libcpudwell on it.
# boards: arm64-6.1 arm64-6.12 armhf-6.1
# shellcheck source=tests/board/lib.sh
source "$(dirname "$0")/../lib.sh"

# With several 32-bit CPUs, loading any module takes the emulator most of a second.
if [[ $BOARD_ARCH == arm64 ]]; then cpus=4; else cpus=1; fi
boot --pmu none --cpus "$cpus" <<'END'
for turn in $(seq 100); do
	insmod /board/modules/cpudwell_pmu.ko user_access=$((turn % 2))
	rmmod cpudwell_pmu
done
dmesg | grep cpudwell_pmu | grep -v taint >messages || true
END
check_no_text "100 loads and unloads leave nothing in the kernel's log" messages .

if [[ $BOARD_ARCH == arm64 ]]; then board=(--cpus 4 --icount 2); else board=(); fi
boot --pmu none "${board[@]}" <<'END'
module=/board/modules/cpudwell_pmu.ko
online=/sys/devices/system/cpu/cpu1/online
insmod /board/modules/board_power.ko
insmod $module
module-requests >requests
as-user library-probe cycles 2>not_root || true
library-probe r0:k,cycles "sh=cat /proc/board_power >while_owned" increments=1234 sleep=20 \
	cpu=0 cpu=1 storm=500 >by_call
cat /proc/board_power >after_close
library-probe cycles "sh=touch owned && sleep 1000" >/dev/null &
until [ -e owned ]; do sleep 0.1; done
library-probe cycles 2>busy || true
kill -KILL $!
wait || true
cat /proc/board_power >after_kill
library-probe r0:k increments=5 >next_owner
rmmod cpudwell_pmu

echo 0 >$online
insmod $module user_access=1
echo 1 >$online
module-requests >user_requests
steps=
for cpu in $(seq 0 $(($(nproc) - 1))); do steps="$steps cpu=$cpu sleep=100 increments=77"; done
library-probe r0:k,cycles $steps "sh=echo 0 >$online && echo 1 >$online" $steps \
	"sh=cat /proc/board_power >while_user_owned" >every_cpu
library-probe r0:k thread fork storm=3000 >in_user_mode
rmmod cpudwell_pmu
cat /proc/board_power >after_unload
END

check_json "every bad request is refused" requests '. == {opened: true, second_open: "EBUSY",
	read_before_adding: "ok", unknown_request: "ENOTTY", no_argument: "EFAULT", no_such_cpu: "EINVAL",
	no_such_type: "EINVAL", unimplemented: "ENOENT", filter_bits_in_code: "ENOENT",
	unknown_flag: "EINVAL", excludes_everything: "EINVAL", first: 0, again: 0, one_too_many: "ENOSPC",
	cycles_still_fit: "ok", map: "EPERM", map_writable: "EPERM", map_too_much: "EPERM", counters: 6}'
check_json "user access maps the totals for reading only" user_requests \
	'[.map, .map_writable, .map_too_much] == ["ok", "EPERM", "EINVAL"]'
check_text "the device is root's" not_root 'only root'
check_text "a second program is told that the device is busy" busy 'another program'
check_json "by default, user mode has no access" while_owned '.running > 1 and .open_to_users == 0'
check_json "user_access=1 grants it on every CPU" while_user_owned '.running > 1 and .open_to_users == .running'
for moment in after_close after_kill after_unload; do
	check_json "everything is off ${moment/_/ }" "$moment" '.running == 0 and .open_to_users == 0'
done
check_json "a killed owner frees the device" next_owner '.steps[0].counts == [5]'

check_json "the library reads through the kernel" by_call \
	'.method == "module_call" and .steps[1].counts[0] == 1234'
check_json "a region that slept or moved is invalid" by_call \
	'(.steps[2].status | IN("switched_out", "migrated")) and .steps[4].status == "migrated"'
check_json "user mode reads on every CPU, after deep idle and after hotplug" every_cpu '
	.method == "module_user" and
	([.steps[] | select(.status == "ok" and .counts[0] == 77 and .counts[1] > 0)] | length) ==
		(.steps | length - 2) / 3'
[[ $BOARD_ARCH == armhf ]] || check_json "deep idle did lose the registers" after_unload '.power_downs > 10'
check_json "user mode does not fault in another thread or a child" in_user_mode \
	'[.steps[:2][].status] == ["misused", "misused"]'
for run in by_call in_user_mode; do
	check_json "moved and signalled threads count exactly, or are told that they did not ($run)" "$run" \
		'.storm | .wrong == 0 and .valid > 0'
done
jq -c .storm by_call in_user_mode
