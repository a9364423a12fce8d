#!/usr/bin/env bash
# -x and -j have the shape of perf stat's, and the counts agree.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/support/counting.sh
source "$SOURCE_DIR/tests/support/counting.sh"
need perf
need_counting -a
perf stat -e page-faults -o probe.txt true || skip "perf does not work here"

# Keeps all but the digits: fields, words, padding, and how many decimals each number has. A rate's
# prefix follows its size, and perf 6.1 prints a null pointer for a missing unit.
shape() {
	sed -E -e '/^# started on /s/ on .*//' -e 's/[KMG]?\/sec/rate/; s/\(null\)//' \
		-e 's/[0-9]+\./N./g; s/([,;:\t ]|^)[0-9]+([,;:\t]|$)/\1N\2/g' \
		-e 's/([,;:\t ]|^)[0-9]+([,;:\t]|$)/\1N\2/g' -e ':more' \
		-e 's/(N\.d*)[0-9]/\1d/; tmore' "$1"
}

same_shape() {
	perf stat -o theirs "$@" && cpudwell stat -o ours "$@" && diff <(shape theirs) <(shape ours)
}

clocked=(-e "task-clock,context-switches" -e faults)
for format in "-x," '-x\t' -j; do
	check "$format" same_shape "$format" "${clocked[@]}" true
	check "$format without a clock" same_shape "$format" -e page-faults true
	check "$format -r" same_shape "$format" -r 3 "${clocked[@]}" true
	for split in -A --per-core --per-die --per-socket; do
		check "$format -a $split" same_shape "$format" -a "$split" -e cpu-clock,faults true
	done
	check "$format -I" same_shape "$format" -C 0 -A -e cpu-clock -I 50 --interval-count 2
done
check "modifiers and groups keep their names" same_shape -x, -e 'faults:u,{cs,faults}' true

sh -c 'while :; do :; done' &
spinner=$!
check "--per-thread" same_shape -x, --per-thread -p $spinner -e task-clock sleep 0.3
kill $spinner

perf stat -x, -o theirs true
cpudwell stat -x, -o ours true
check "the software defaults come in perf's order" \
	diff <(sed -n 3,6p theirs | cut -d, -f2,3) <(sed -n 3,6p ours | cut -d, -f2,3)

tree=(sh -c 'touch_pages 20000; touch_pages 10000 & wait')
theirs=$(perf stat -x, -e page-faults "${tree[@]}" 2>&1 | cut -d, -f1)
cpudwell stat -o full.json -- "${tree[@]}"
check_json "page faults agree with perf's $theirs within 1%" full.json \
	"counter(\"page-faults\").value | . > 30000 and within_percent($theirs; 1)"
