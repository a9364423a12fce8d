#!/usr/bin/env bash
# What perf records on this kernel, read as perf.data and as perf script's text.
# shellcheck source=tests/lib.sh disable=SC2016
source "$(dirname "$0")/../lib.sh"
need jq perf

events=sched:sched_switch,sched:sched_wakeup,sched:sched_wakeup_new,sched:sched_migrate_task
name='a:1 [2] b pid=3'
cp "$(command -v sleep)" "$name"
perf record -q -N -a -g -e "$events" -o perf.data -- "./$name" 0.3 ||
	skip "perf cannot record the scheduler here"

report() { cpudwell report --format json "$@"; }

report perf.data >data.json
perf script -i perf.data -G --ns --show-lost-events >plain.txt
check_json "perf.data gives depth, this machine's CPUs and every switch" data.json \
	'conserved and .quality.source.depth == "tracepoint" and (.cpus | length) == $cpus
	 and ([.cpus[].switches] | add) == $switches' \
	--argjson cpus "$(getconf _NPROCESSORS_ONLN)" \
	--argjson switches "$(grep -c 'sched:sched_switch:' plain.txt)"
check_json "a name that looks like fields is kept" data.json \
	'any(.threads[]; .name == $name and .run_ns > 0)' --arg name "$name"

same='def figures: [.window.duration_ns, (.cpus[] | select(.switches > 0) | .busy_ns, .switches)];
	figures == ($data[0] | figures)'
report plain.txt >plain.json
check_json "perf script's text gives the same" plain.json "$same" --slurpfile data data.json
perf script -i perf.data --ns --show-lost-events | report - >stacks.json
check_json "and so it does with call stacks" stacks.json "$same" --slurpfile data data.json
report <(cat perf.data) >piped.json
check_json "and perf.data through a pipe" piped.json "$same" --slurpfile data data.json

perf record -q -N -a -e "$events" -o - -- sleep 0.1 | report - >stream.json
check_json "perf record can be piped straight in" stream.json '[.cpus[].switches] | add > 0'

perf record -q -N -e sched:sched_switch -o task.data -- sh -c 'for i in $(seq 20); do sleep 0.01; done'
report task.data >task.json
check_json "one command's switches are not taken for the CPUs'" task.json \
	'.quality.reason.depth | test("only some threads")'

head -c 200 perf.data >cut.data
check_status "a perf.data that perf cannot read is refused" 1 report cut.data
check_text "in perf's words" err 'perf script failed'
