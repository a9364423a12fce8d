#!/bin/bash
# Counting on 32-bit Arm, whose kernel opens any generic event and may never count it.
# boards: armhf-6.1
# shellcheck source=tests/board/lib.sh
source "$(dirname "$0")/../lib.sh"

boot <<'END'
cpudwell stat -e r0 --format json -o sum.json -- board-load increments 0:1234 1:99999
cpudwell stat --format json -o dead.json -- board-load spin 1 200
cpudwell stat -o dead.txt -- board-load spin 1 200
cpudwell stat -e cycles:u,instructions:u -o brief.txt -- true
END
check_json "the sum over both PMUs" sum.json \
	'.counters[0] | .value == 101233 and .status == "counted" and .per_cluster == {"0": 1234, "1": 99999}'
# Without --icount, the emulator leaves the instruction counter at 0.
check_json "a counter that stands still is flagged" dead.json \
	'counter("cycles").value > 0 and (counter("instructions") | .value == null and (.reason | test("dead")))'
check_json "and so are those that stand still with it" dead.json 'counter("branch-misses").value == null'
check_no_text "and gives no ratio" dead.txt 'per cycle'
check_no_text "however brief the run" brief.txt 'per cycle'
