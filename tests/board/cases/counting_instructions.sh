#!/bin/bash
# Instructions on each core type, and machines whose counters are missing or dead.
# boards: arm64-6.1 arm64-6.12
# shellcheck source=tests/board/lib.sh
source "$(dirname "$0")/../lib.sh"

boot --icount 2 <<'END'
count() { out=$1; shift; cpudwell stat --counters-only --format json -o $out.json "$@"; }
count little -e instructions:u -- board-load instructions 1:50000000
count big -e instructions:u -- board-load instructions 5:50000000
count uneven -e instructions:u -- board-load instructions 1:2000000 5:98000000
count defaults -- board-load instructions 1:20000000 5:20000000
cpudwell stat -x, -o defaults.csv -- board-load instructions 1:20000000
END
for file in little big; do
	check_json "pinned to $file: one row, under the name typed" $file.json \
		'.counters | length == 1 and (.[0] | .event == "instructions:u" and (.value | within_percent(5e7; 4)))'
done
check_json "2% and 98% are a plain sum" uneven.json \
	'.counters[0] | .status == "counted" and (.value | within_percent(1e8; 4)) and .value == (.per_cluster | add)'
check_json "the defaults are not multiplexed" defaults.json 'all(.counters[]; .status != "scaled")'
check_json "four cycles an instruction, on each core type" defaults.json \
	'.metrics[] | select(.name == "ipc") | [.value, .per_cluster[]] | all(near(0.25; 0.01))'
check_text "in perf's words too" defaults.csv ',instructions,[0-9]+,100.00,0.25,insn per cycle$'

boot --pmu none <<'END'
cpudwell stat --format json -o none.json -- board-load spin 1 100
END
check_json "without a PMU, that is the reason" none.json \
	'counter("cycles") | .status == "not_supported" and .value == null and (.reason | test("PMU") and (test("paranoid") | not))'
check_json "and the rest works" none.json 'counter("page-faults").value > 0 and .command.run_ns > 0'
