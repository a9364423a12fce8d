#!/usr/bin/env bash
# top on this kernel: plain intervals, and the terminal's state however it ends.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
need_tracing
# shellcheck source=tests/tmux.sh
source "$SOURCE_DIR/tests/tmux.sh"

cp "$(command -v bash)" $'spin\033[2J'
# shellcheck disable=SC2016
./$'spin\033[2J' -c 'while :; do :; done' &

check_status "without a terminal it prints intervals" 0 cpudwell top -i 200ms -n 3
check "as many as were asked for" test "$(grep -c '^From ' out)" = 3
check_no_text "with no escape sequence" out $'\033'
cpudwell top -i 200ms -n 3 -o top.json
check_json "-o picks JSON: the intervals conserve time and make up the run" top.json '
	(.series | length == 3 and all(conserved)) and
	([.series[].window.duration_ns] | add) == .window.duration_ns'
check_json "and list threads" top.json 'any(.series[].threads[]; .name == "spin\u001b[2J")'
cpudwell top -i 1h --duration 200ms --format csv >top.csv
check_text "--duration ends an interval early" top.csv '^0,cpus,0,busy_ns,'
check_status "an interrupt ends it in good order" 0 \
	timeout --preserve-status -s INT 2 cpudwell top -i 100ms --format json
check_json "with whole JSON" out '.series | length > 0'
check_status "a full disk ends it" 1 cpudwell top -i 10ms -o /dev/full
check_text "with the cause" err 'No space left'

start_top() {
	run_then_note_modes "sh -c \"echo \\\$\\\$ >pid; exec cpudwell top -i 100ms -e context-switches\""
	shows '^thread +tid'
}

check "on a terminal it draws" start_top
check_screen "a spinning thread is listed, as text" '^spin\?\[2J +[0-9]+ +[0-9.]+%'
check_text "an event that was asked for has a column" screen '^CPU .*context-sw'
press p
shows PAUSED
cp screen paused
sleep 0.5
shows PAUSED
check "p holds the screen still" cmp screen paused
press + + + + + + + + p
check_screen "the interval can change" 'every 60s'
press q
shows 'status 0'
check "q restores the terminal" is_restored

for ending in TERM:0 INT:0 HUP:0 QUIT:0 USR1:138 ABRT:134; do
	start_top
	prlimit --core=0 --pid "$(<pid)"
	kill -"${ending%:*}" "$(<pid)"
	check_screen "SIG${ending%:*} ends it" "status ${ending#*:}"
	sleep 0.2
	check "and restores the terminal" is_restored
done

type_line 'clear; cpudwell top -i 100ms'
shows '^thread +tid'
press C-z
check_screen "Ctrl-Z stops it" Stopped
check "and gives the screen back" await_shell
resize 100 30
type_line fg
check_screen "fg resumes it" '^thread +tid'
check "at the new size" test "$(sed -n '30s/ .*//p' screen)" = '?'
press p
check_screen "and keys work again" PAUSED
press C-z
await_shell
type_line 'clear; kill %1; sleep 2; jobs'
check_screen "a stopped top can be killed" 'Done|Terminated'

type_line 'clear; cpudwell top -i 100ms -n 2'
check_screen "after a count, the whole run is printed" 'events, .* lost'
await_shell
type_line 'clear; TERM=dumb cpudwell top -i 100ms -n 1 | cat; TERM=dumb cpudwell top -i 100ms'
check_screen "a dumb terminal gets plain intervals" '^From 0\.[1-9]'
press C-c
await_shell

# Under nohup only the terminal itself tells that it has gone.
type_line 'clear; trap "" HUP'
start_top
term kill-server
check "it ends when its terminal closes" timeout 30 tail --pid "$(<pid)" -f /dev/null
