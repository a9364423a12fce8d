#!/usr/bin/env bash
# monitor on this kernel: its file through a run, a full disk, a rival and its end.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/prometheus.sh
source "$SOURCE_DIR/tests/prometheus.sh"
need_tracing
need prlimit

mkdir textfile
file=textfile/cpudwell.prom
(umask 077 && exec cpudwell monitor --textfile $file -i 20ms) 2> >(cat >log) &
monitor=$!
eventually grep -q '^cpudwell_cpu_events_total' $file

for copy in {10..39}; do
	cat $file >"copy$copy"
	sleep 0.03
done
check "a reader only ever sees whole files" \
	test -z "$(tail -qn 1 copy* | grep -Ev '^cpudwell_cpu_event_seconds_total.*} [0-9.]+$')"
check "no counter goes down" never_down copy*
check_conserved copy39
check "anybody can read it, whatever the umask" test "$(stat -c %a $file)" = 644
check_metrics "it says when it was written" copy39 \
	'.running == 1 and (.update_timestamp_seconds | near(now; 600)) and .update_interval_seconds == 0.02'
sockets=$(find "/proc/$monitor/fd" -lname 'socket:*' -printf '%l\n' 2>/dev/null | tr -dc '0-9\n' || true)
for inode in $sockets; do
	check "its socket is a netlink one" grep -qw "$inode" /proc/net/netlink
done

check_status "a second monitor is refused" 1 cpudwell monitor --textfile $file -n 1
check_text "by name" err 'another monitor'

prlimit --fsize=1000: --pid $monitor
check "a failed write is logged" eventually grep -q 'cannot write.*File too large' log
cp $file stale
sleep 0.3
check "the last good file stands" cmp $file stale
prlimit --fsize=unlimited: --pid $monitor
check "it recovers" eventually grep -q 'up to date again' log
check "having logged the failure once" test "$(grep -c 'cannot write' log)" = 1
check_metrics "and counted it" $file '.write_failures_total > 0'
check "with no time lost" never_down stale $file

rm -r textfile
mkdir -p textfile
check "a folder that is made anew is used" eventually test -s $file

kill -TERM $monitor
check "SIGTERM ends it in good order" wait $monitor
check_metrics "the file says that it has stopped" $file '.running == 0'
check "and is all that is left" test "$(ls -A textfile)" = cpudwell.prom

echo partial >textfile/.cpudwell.prom.new
check_status "a new run takes over" 0 cpudwell monitor --textfile $file -i 100ms -n 2 -e cs,cs
check "and clears what a killed one left" test "$(ls -A textfile)" = cpudwell.prom
check "an event that is named twice has one series" test -z "$(grep -v '^#' $file | cut -d '}' -f 1 | sort | uniq -d)"
# shellcheck disable=SC2016
check_metrics "counted and traced switches agree" $file \
	'sum("^cpu_switches_total") as $traced | sum("^cpu_events_total") | near($traced; 50 + $traced / 10)'
