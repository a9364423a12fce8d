#!/bin/bash
# The same work on both sides, with something else made to differ.
# shellcheck source=tests/board/lib.sh
source "$(dirname "$0")/../lib.sh"

boot --cpus 4 --icount 4 <<'END'
compare() { name=$1; shift; taskset 1 cpudwell compare -r 3 -w 0 -o "$name.json" "$@"; }
on() { echo "board-load instructions $1:4000000"; }
limit=/sys/devices/system/cpu/cpufreq/policy2/scaling_max_freq
board-governor performance

compare quiet "$(on 2)" "$(on 2)"
compare little "$(on 2)" "$(on 1)"
compare capped --prepare "echo 2000000 >$limit" --prepare "echo 1000000 >$limit" "$(on 2)" "$(on 2)"
echo 2000000 >$limit

echo 2 >/proc/sys/kernel/perf_event_paranoid
as-user cpudwell compare -r 3 -o user.json --fail-above instructions=20% \
	"board-load instructions 2:4000000" "board-load instructions 2:8000000" || echo $? >gate

for governor in performance powersave; do
	board-governor $governor
	cpudwell record -o $governor.dwell -- board-load burst 2 300
done
cpudwell compare -o governors.json performance.dwell powersave.dwell
END

boot --cpus 2 --clusters 1 <<'END'
cp "$(which board-load)" /tmp/rival
taskset 2 /tmp/rival spin 1 600000 1 &
taskset 1 cpudwell compare -r 2 -w 0 -o rival.json 'board-load spin 1 500 0' 'board-load spin 1 500 1'
kill $!
END

check_json "a quiet pair has no confounder" quiet.json '.confounders == [] and .not_examined == []'
check_json "the little cores are named" little.json '
	.confounders | length == 1 and (.[0].text | test("^B ran on the little cores"))'
check_json "a capped clock is named" capped.json '
	.confounders | length == 1 and (.[0].text | test("^B ran at a lower frequency"))'
check_json "a rival is named" rival.json '
	[.confounders[] | select(.text | test("behind rival")) | .command] == [1]'
check_json "an ordinary user compares instructions" user.json '
	.comparisons[] | select(.metric | test("^instructions")) | .verdict == "higher" and (.ratio | near(2; 0.2))'
check_text "and gates on them" gate '^1$'
check_json "two governors stand side by side" governors.json '
	[.recordings[].governor] == ["performance", "powersave"]
	and [.measures[] | select(.group == "Cluster big" and (.measure | test("^active at"))) | .values] == [[0, 1], [1, 0]]'
