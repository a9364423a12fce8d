#!/usr/bin/env bash
# The command behaves as it would without us.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

describe='cat; grep -E "^Sig(Blk|Ign)" /proc/self/status; ulimit -Sn; nice; ls /proc/self/fd'
(
	ulimit -Sn 333
	trap '' USR1
	echo input | sh -c "$describe" 7</dev/null >bare
	echo input | cpudwell stat -o results -- sh -c "$describe" 7</dev/null >wrapped
)
check "stdin, stdout, descriptors, limits, priority and signals are its own" cmp bare wrapped

touch unrunnable
check_status "its exit status is ours" 3 cpudwell stat -- sh -c 'exit 3'
check_text "results go to stderr" err 'elapsed'
check_no_text "within 80 columns" err '.{81}'
check_no_text "without colour" err $'\033'
check_status "a signal gives 128 and its number" 137 cpudwell stat -- sh -c 'kill -KILL $$'
check_status "a missing command gives 127" 127 cpudwell stat -- ./missing
check_status "one that cannot be run gives 126" 126 cpudwell stat -- ./unrunnable
check_status "results that cannot be written give 125" 125 cpudwell stat -o /dev/full -- true

check_status "an unknown option is bad usage" 64 cpudwell stat --formt json -- touch ran
check_text "with the nearest name" err "did you mean '--format'"
check_status "so is an unknown event" 64 cpudwell stat -e page-falts -- touch ran
check_text "with the nearest name" err "page-faults"
check_status "and an unknown subcommand" 64 cpudwell stats
check_text "with the nearest name" err "did you mean 'stat'"
check "and the command never started" test ! -e ran

echo precious >kept.json
cpudwell stat -o kept.json -- ./missing 2>/dev/null || true
check_text "a failed start keeps the old results" kept.json precious

# shellcheck disable=SC2016
check_status "a signal to us reaches the command" 143 cpudwell stat -- sh -c 'kill $PPID; exec sleep 30'
check_text "and the results are printed" err elapsed

# Through a terminal, as a person would.
on_terminal() { TERM=xterm script -qec "$1" /dev/null; }
{
	until [[ -e started ]]; do sleep 0.1; done
	printf '\003'
} | env --default-signal=INT bash -c "$(declare -f on_terminal); on_terminal \
	\"exec cpudwell stat -- sh -c 'touch started; exec sleep 30'\"" >interrupted || true
check_text "Ctrl-C still prints the results" interrupted 'exit status 130'
check_text "a terminal gets colour" interrupted $'\033\\[1m'
NO_COLOR=1 on_terminal 'cpudwell stat -- true' >plain </dev/null
check_no_text "unless NO_COLOR is set" plain $'\033'

script -qec "exec cpudwell stat -o hangup.json -- sh -c 'touch waiting; exec sleep 30'" /dev/null </dev/null &
until [[ -e waiting ]]; do sleep 0.1; done
kill -KILL $!
until [[ -s hangup.json ]]; do sleep 0.1; done
sleep 0.2
check_json "a terminal that hangs up ends the command" hangup.json '.command.exit_status == 129'

cp /proc/self/mounts mounts
cpudwell stat -- cat /proc/self/mounts 2>/dev/null >mounts-during
check "nothing is mounted where others can see it" cmp mounts mounts-during
