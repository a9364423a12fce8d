#!/bin/bash
# A device tree without a PMU, before and after the module is loaded.
# shellcheck source=tests/board/lib.sh
source "$(dirname "$0")/../lib.sh"

boot --pmu none --cpus 2 <<'END'
as-user cpudwell doctor -o bare.json
as-user cpudwell list hardware -o bare-list.json
cpudwell stat -o bare-stat.json -- true
insmod /board/modules/cpudwell_pmu.ko
cpudwell doctor -o module.json
cpudwell list -o module-list.json
as-user cpudwell list hardware -o user-list.json
cpudwell stat --counters-only -a -e sw_incr -o module-stat.json -- board-load increments 1:345
END

check_json "doctor blames the device tree, and offers the module" bare.json '
	(.checks[1].finding | test("device tree")) and (.checks[2].remedy | test("insmod"))'
check_json "list does not blame permissions" bare-list.json 'all(.events[]; .reason | test("no PMU"))'
check_json "the rest still works" bare-stat.json '
	counter("cycles").status == "not_supported" and counter("page-faults").value > 0 and
	.quality.source.depth == "tracepoint"'
check_json "doctor describes the module's PMU, and zero counts" module.json '
	all(.pmus[]; .usable and .counters == 6) and (.checks[2].finding | test("stays at zero"))'
check_json "list shows what the module can count" module-list.json '
	[.events[] | select(.usable).name] | contains(["cycles", "sw_incr"]) and index("l1d_cache") == null'
check_json "but not to a user who may not open it" user-list.json '.events[0].reason | test("only root")'
check_json "the same names count" module-stat.json 'counter("sw_incr").value == 345'
