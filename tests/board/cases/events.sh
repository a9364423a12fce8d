#!/bin/bash
# Names, list and doctor on two PMUs. On arm64, sysfs is made to show real A53s and A72s.
# boards: arm64-6.1 arm64-6.12 armhf-6.1
# shellcheck source=tests/board/lib.sh
source "$(dirname "$0")/../lib.sh"

boot <<'END'
disguise() {
	echo "$1" >"/tmp/midr$1"
	for cpu in $2; do
		mount -o bind "/tmp/midr$1" /sys/devices/system/cpu/cpu$cpu/regs/identification/midr_el1
	done
}
arm64=$(uname -m | grep aarch64 || true)
if [ -n "$arm64" ]; then
	cpudwell list ld_spec -o emulated.json
	disguise 0x410fd034 "0 1 2 3"
	mkdir /tmp/events
	echo event=0x11 >/tmp/events/cpu_cycles
	echo event=0x03 >/tmp/events/l1d_cache_refill
	for pmu in /sys/bus/event_source/devices/armv8*; do mount -o bind /tmp/events "$pmu/events"; done
fi
cpudwell doctor -o doctor.json
cpudwell list --details generic pmu libpfm4 preset -o list.json
cpudwell list >list.txt
cpudwell stat --counters-only -a -e "$(cpudwell list --names generic pmu libpfm4)" -o usable.json -- true
big=$(($(nproc) - 1))
cpudwell stat --counters-only -e sw_incr,cycles:u -o named.json -- \
	board-load increments 0:1234 $big:99999
[ -n "$arm64" ] || exit 0
disguise 0x7f0f1230 "0 1 2 3 4 5 6 7"
cpudwell list pmu libpfm4 -o unknown.json
cpudwell stat --counters-only -e cpu_cycles,ld_spec,r4 -o unknown-counts.json -- true
END

# shellcheck disable=SC2016
event='def event($name): first(.events[] | select(.name == $name));'
check_json "doctor finds every counter free on both PMUs" doctor.json '
	.pmus | length == 2 and all(.usable and .counters >= 4 and .counters_free == .counters)'
check_json "and that frequency is traced" doctor.json '.source.frequency == "tracepoint" and .transport != null'
check_no_text "the list fits 80 columns" list.txt '.{81}'
check_json "cycles are opened by each PMU's own type" list.json "$event"'
	event("cycles") | .core_types == ["little", "big"] and
	([.encodings[].type] | unique | length == 2 and all(. > 5))'
check_json "libpfm4's names are listed" list.json 'any(.events[]; .kind == "libpfm4" and .usable)'
check_json "all that is listed as usable opens" usable.json '
	.counters | length > 20 and all(.status != "not_supported")'
check_json "a name counts on both core types, in one row" named.json '
	[.counters[].event] == ["sw_incr", "cycles:u"] and .counters[0].value == 101233'

[[ $BOARD_ARCH == arm64 ]] || exit 0
check_json "the emulator does not pass for a real core" emulated.json 'all(.events[]; .usable | not)'
check_json "a core's own event goes to that core alone" list.json "$event"'
	event("ext_mem_req").core_types == ["little"] and event("ld_spec").core_types == ["big"]'
check_json "so does a name from libpfm4's table for the core" list.json "$event"'
	event("INST_SPEC_EXEC_LOAD") | .core_types == ["big"] and .encodings[1].config == "0x70"'
check_json "an event that the cores lack is known, not usable" list.json "$event"'
	event("l1d_cache") | .usable == false and (.reason | test("does not have"))'
check_json "an unknown core lists what sysfs has" unknown.json '
	[.events[] | select(.usable).name] == ["sw_incr", "l1d_cache_refill", "cpu_cycles"]'
check_json "and counts it, but nothing that it might lack" unknown-counts.json '
	[.counters[].status] == ["counted", "not_supported", "not_supported"]'
