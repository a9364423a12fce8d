#!/usr/bin/env bash
# `record` on this kernel: how it starts, stops and fails.
# shellcheck source=tests/lib.sh disable=SC2016
source "$(dirname "$0")/../lib.sh"

need_tracing

opens() { cpudwell report -o report.json "$1" 2>/dev/null; }
has_lasted() { opens "$1" && jq -e ".window.duration_ns > $2" report.json >/dev/null; }
eventually() {
	for _ in {1..300}; do
		! "$@" || return 0
		sleep 0.2
	done
	return 1
}

umask 000
check_status "the command's status is passed on" 3 \
	cpudwell record -- sh -c 'echo hello; board-load spin 2 200; exit 3'
check_text "it keeps its stdout" out '^hello$'
check_text "a summary follows" err '^Recorded .* events to cpudwell.dwell'
check "the file is private" test "$(stat -c %a cpudwell.dwell)" = 600
opens cpudwell.dwell
check_json "the report has the command, its threads and per-CPU counts" report.json '
	conserved and .quality.cut_short == false and .quality.damaged_chunks == 0
	and .command.argv[0] == "sh" and .command.exit_status == 3
	and ([.threads[] | select(.in_command and .name == "board-load")] | length >= 2)
	and (counter("page-faults") | .value > 0 and (.per_cpu | length > 0))'

cp cpudwell.dwell first
check_status "--duration ends it" 0 cpudwell record --duration 100ms
check "the earlier file is kept" cmp first cpudwell.dwell.old
check "for at least that long" has_lasted cpudwell.dwell 99e6
cp cpudwell.dwell second

check_status "a missing command" 127 cpudwell record -- ./missing
check_status "an unknown event" 64 cpudwell record -e no-such-event -- true
check_status "a missing folder" 125 cpudwell record -o missing/file -- touch ran
check_status "a disk that is full from the start" 125 cpudwell record -o /dev/full -- touch ran
check "the command is not run without a recording" test ! -e ran
check "failed starts leave the file alone" cmp second cpudwell.dwell
check "and the one before it" cmp first cpudwell.dwell.old
check "and add none" test "$(echo cpudwell.dwell*)" = "cpudwell.dwell cpudwell.dwell.old"

check_status "--duration ends a command too" 143 cpudwell record --duration 100ms -- sleep 600

cpudwell record -o - -- echo aside 2>err | tee piped.dwell | cpudwell report -o piped.json -
check_text "through a pipe, the command's output goes to stderr" err '^aside$'
opens piped.dwell
check "and the report is that of the file" cmp piped.json report.json
check_json "which is whole" piped.json '.quality | .cut_short == false and .damaged_chunks == 0'

record-and-analyse both.dwell sh -c 'board-load pingpong 2 300 & board-load migrate 3 300; wait' >live.json
opens both.dwell
check "the same events give the same report, live and through a file" cmp live.json report.json

status=0
cpudwell record -o - 2>err | head -c 1 >/dev/null || status=$?
check "a closed pipe ends the recording" test "$status" = 1
check_text "with the cause" err 'Broken pipe'

for signal in TERM KILL; do
	cpudwell record -q -o "$signal.dwell" &
	check "a recording can be read as it grows" eventually has_lasted "$signal.dwell" 1e9
	kill -s "$signal" $!
	status=0
	wait $! 2>/dev/null || status=$?
	opens "$signal.dwell"
	check_json "after SIG$signal it opens" report.json 'conserved and .window.duration_ns > 1e9
		and .quality.damaged_chunks == 0
		and [.quality.cut_short, $status] == if $signal == "KILL" then [true, 137] else [false, 0] end' \
		--arg signal "$signal" --argjson status "$status"
done

check_status "a limit on file size fails it" 125 \
	prlimit --fsize=8192 cpudwell record -o limited.dwell -- sh -c 'board-load pingpong 2 1500; echo end'
check_text "with the cause" err 'limited.dwell: .*File too large'
check_text "while the command runs on" out '^end$'

if command -v script >/dev/null; then
	TERM=xterm script -qec 'cpudwell record --duration 1200ms' /dev/null >terminal </dev/null
	check_text "a terminal shows progress" terminal 'Recording 0:00:0.* events .*B .* lost'
	check_status "but gets no recording" 64 script -qec 'cpudwell record -o -' /dev/null </dev/null
fi
