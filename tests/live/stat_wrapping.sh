#!/usr/bin/env bash
# stat's exit statuses, where its results go, and what the command inherits.
# shellcheck disable=SC2016 # jq and the wrapped shells expand their own variables
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/support/counting.sh
source "$SOURCE_DIR/tests/support/counting.sh"
need_counting
stat=(cpudwell stat "-x," -e page-faults)

check_status "the command's status" 7 "${stat[@]}" sh -c 'echo mine; exit 7'
check "stdout is the command's alone" test "$(cat out)" = mine
check_text "results go to stderr" err '^[0-9]+,,page-faults,'
check_status "killed by a signal" 139 "${stat[@]}" sh -c 'ulimit -c 0; kill -SEGV $$'
check_status "not found" 127 "${stat[@]}" no-such-program
check_no_text "and then there are no counts" err page-faults
touch plain
check_status "not runnable" 126 "${stat[@]}" ./plain
check_status "any failed run fails" 3 "${stat[@]}" -r 3 sh -c 'mkdir once 2>/dev/null && exit 3; true'
check_status "--timeout ends the command" 143 "${stat[@]}" --timeout 100 sleep 600
check_text "and still prints" err page-faults
check_status "a failed --pre" 125 "${stat[@]}" --pre 'exit 4' touch started
check "keeps the command from starting" test ! -e started
check_status "a failed --post" 125 "${stat[@]}" --post false true
check_text "still prints" err page-faults
check_status "a full disk" 125 "${stat[@]}" -o /dev/full true
check_status "a process that is not there" 1 "${stat[@]}" -p 2147483647
check_text "is named" err 'cannot attach to 2147483647'
check_status "--interval-count waits for the command" 5 \
	"${stat[@]}" -I 10 --interval-count 1 sh -c 'sleep 0.3; exit 5'
check "after one interval" test "$(wc -l <err)" = 1

check_status "a signal ends the repeats" 143 "${stat[@]}" -r 0 \
	sh -c 'echo >>runs; [ "$(wc -l <runs)" -lt 3 ] || { kill $PPID; exec sleep 600; }'
check_text "and the mean is printed" err 'page-faults,[0-9.]+%,'

"${stat[@]}" -o log true
"${stat[@]}" -o log true
"${stat[@]}" -o log --append true
check "-o replaces and --append adds" test "$(grep -c '^# started on ' log)" = 2
"${stat[@]}" --log-fd 3 true 3>fd.csv 2>err
check_text "--log-fd" fd.csv ',page-faults,'
check "leaves stderr empty" test ! -s err

cpudwell stat --counters-only -B -e faults -o grouped.txt touch_pages 2000
check_text "-B groups the digits" grouped.txt 'faults +2,[0-9]{3}$'
cpudwell stat --counters-only --no-big-num -e faults -o digits.txt touch_pages 2000
check_text "--no-big-num does not" digits.txt 'faults +2[0-9]{3}$'

state='ulimit -n; nice; grep SigBlk /proc/self/status; ls /proc/self/fd'
sh -c "$state" >expected
cpudwell stat -o /dev/null --post "{ $state; } >hook" sh -c "$state" >wrapped
check "the command inherits nothing of ours" diff expected wrapped
check "nor does --post" diff expected hook

if ((EUID == 0)); then
	"${stat[@]}" --user nobody sh -c 'id -un; echo $USER; id -G' >identity 2>err
	check "--user by name" test "$(xargs <identity)" = "nobody nobody $(id -G nobody)"
	check_text "and it is still counted" err '^[1-9][0-9]*,,page-faults,'
	check "--user by number" test "$("${stat[@]}" --user 4321:77 id -G 2>err)" = 77
else
	check_status "--user needs root" 64 "${stat[@]}" --user nobody true
fi
