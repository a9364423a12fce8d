#!/usr/bin/env bash
# top's screen and keys, on a made-up machine whose figures are known: see support/clockwork.h.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/tmux.sh
source "$SOURCE_DIR/tests/tmux.sh"

quit() {
	press q
	shows 'status 0' && is_restored
}

first_thread_is() {
	shows "$1" && grep -A 1 '^thread' screen | tail -n 1 | grep -Eq -- "$2"
}

run_then_note_modes clockwork_top 8
check_screen "80x24 holds every CPU and the keys" 'q quit'
check_text "a CPU's figures are exact" screen \
	'^ +1 +40% +1625 (▂)+(█)+ +0\.40 +1 +▂▂▂ +1\.50 +4\.00 +2\.00 +0% +60%$'
check_text "a cluster has totals" screen '^little +50% +1700 .* 2\.40 +5 .* 30% +20%$'
check_text "idle states have their names" screen 'IPC +cache +branch +WFI +off$'
check_text "an offline CPU says so" screen '^ +5 +offline$'
check_text "counts that are missing are not zero" screen '^ +6 .* \? +\? +\? +40% +0%$'
check_text "a hostile name is text" screen '^\?\]2;x\?\?%s\?\? +20003 +40\.0% +40\.0% +400\.0 ms'
check "and sets no title" test "$(term display-message -p '#{pane_title}')" != x
check_text "wide characters keep to their column" screen '^日本語 {13}20007'
check "there is colour" grep -q $'\033\\[36m' <(term capture-pane -pe)

press s
check "s sorts by run time" first_thread_is '\[run\] +wait' '^runner-2 .* 60\.0% +0\.0%'
press s
check "and then by waiting time" first_thread_is 'run +\[wait\]' ' 20003 '
press t
check_screen "t lists processes" '^process +pid'
press t + +
check_screen "+ lengthens the interval" 'every 5s'
press - - -
check_screen "- shortens it" 'every 0\.5s'
press f
check_screen "f folds the CPUs into a map" '^ +4\.\. +▁x▂▅$'
press '?'
check_screen "? explains the keys" 'pause; the next interval'
press End
check_screen "and scrolls to the states' full names" 'idle state 1 is cpu-off'
press q f f
check_screen "q closes the help" '^ +7 +80%'

resize 50 24
check_screen "a narrow screen marks the columns that it lacks" '^CPU .*>$'
press Right Right Right Right Right Right Right Right
check_screen "and scrolls to them" '^CPU +<.*WFI +off$'
for size in 1x1 39x7 40x8 41x9 300x100 30x5; do
	resize "${size%x*}" "${size#*x}"
	sleep 0.1
done
check_screen "a tiny screen is explained" '^Too small'
resize 132 40
check_screen "a large one has every thread" '^runner-4 '
resize 80 24
check "q restores the terminal" quit

run_then_note_modes clockwork_top 256
check_screen "256 CPUs become a map" '^ +192\.\. +((▁▂▂▅){2} ?){8}$'
check_text "under their cluster's totals" screen '^big +50% +1700 .* 76\.80'
check_text "and above the threads" screen '^waiter-'
press f f End
check_screen "f unfolds them, and the list scrolls" '^ +255 +80% '
check_text "with its place shown" screen 'lines [0-9]+-259 of 259'
check "q restores the terminal" quit

run_then_note_modes clockwork_top 8 lossy
check_screen "loss is announced" '1,234 events lost'
check_text "and what it hid is unknown, not zero" screen '^ +1 .* \? \?{8,} +\? +\? +▂▂\? '
check "q restores the terminal" quit

for setting in 'LC_ALL=C NO_COLOR=1' 'LC_ALL=C TERM=vt100' 'LC_ALL=C TERM=undescribed NO_COLOR=1'; do
	run_then_note_modes "$setting" clockwork_top 8
	check_screen "$setting: the figures are there" '^ +1 +40% +1625 :+@+ +0\.40 '
	check_screen "$setting: and the threads" '^\?\?\? +20007'
	term capture-pane -pe >styled
	check_no_text "$setting: without colour or UTF-8" styled $'\033\\[3[0-8]|[\x80-\xff]'
	check "$setting: q restores the terminal" quit
done

run_then_note_modes LC_ALL=xx_XX.UTF-8 clockwork_top 8
check_screen "a UTF-8 locale that is not installed still draws blocks" '1625 ▂'
check "q restores the terminal" quit
