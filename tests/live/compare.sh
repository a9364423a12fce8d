#!/usr/bin/env bash
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

small='dd if=/dev/zero of=/dev/null bs=32M count=1' large='dd if=/dev/zero of=/dev/null bs=96M count=1'
cpudwell compare --runs 4 -o memory.json "$small" "$large"
check_json "three times the buffer is about three times the peak memory" memory.json '
	.comparisons[] | select(.metric == "peak_memory_bytes")
	| .command == 1 and .verdict == "higher" and (.ratio | near(2.8; 0.3))
	and .interval[0] <= .ratio and .ratio <= .interval[1]'
check_json "what is not known is not compared" memory.json '
	[.commands[0].metrics | to_entries[] | select(.value.mean != null) | .key] == [.comparisons[].metric]'

cpudwell compare --runs 3 --warmup 1 --prepare 'printf p >>log' 'printf A >>log' 'printf B >>log' >page
check_text "runs are prepared, warmed up and interleaved" log '^pApBpApBpBpApApB$'
check_no_text "the page fits 80 columns" page '.{81}'

check_status "a gate fails when it is exceeded" 1 cpudwell compare -r 3 --fail-above memory=50% "$small" "$large"
check_text "and says by how much" err "B's memory is 1[0-9][0-9]\.[0-9]% above A's"
check_status "and passes when it is not" 0 cpudwell compare -r 3 --fail-above memory=50% "$large" "$small"
check_status "one that is not measured does not pass" 125 cpudwell compare -r 2 --fail-above speed=1% true true
check_status "one without a unit is refused" 64 cpudwell compare --fail-above wall=2 true true

check_status "a failed run stops it with its status" 7 cpudwell compare true 'seq 100000; echo broken >&2; exit 7'
check_text "and the end of its output" err '^  broken$'
check_status "one command is not enough" 64 cpudwell compare true

cpudwell compare -r 2 -o table.md 'true <&0 | cat' true
check_text "Markdown has tables" table.md '^\| wall time \| '
check_text "in which commands stay text" table.md 'true \\<\\&0 \\\| cat'
cpudwell compare --duration 200ms -o table.csv true true
check_text "CSV has the comparisons" table.csv '^,comparisons,1,verdict,'

if cpudwell record -o idle.dwell -- sleep 0.2 2>/dev/null; then
	cpudwell record -o busy.dwell -- board-load spin 3 300 0 2>/dev/null
	cpudwell compare -o both.json idle.dwell busy.dwell
	cpudwell report -o busy.json busy.dwell
	# shellcheck disable=SC2016
	check_json "recordings stand side by side, with their reports' figures" both.json '
		first(.measures[] | select(.measure == "mean depth")).values
		| length == 2 and .[1] == $busy[0].system.mean_depth' --slurpfile busy busy.json
fi
