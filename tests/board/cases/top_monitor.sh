#!/bin/bash
# boards: arm64-6.1 armhf-6.1
# top and monitor from the static binary, on a board that has neither terminfo nor locales.
# shellcheck source=tests/board/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/prometheus.sh
source "$SOURCE_DIR/tests/prometheus.sh"

console=$(boot --cpus 2 <<'END'
test ! -e /usr/share/terminfo -a ! -e /lib/terminfo -a ! -e /usr/lib/locale
board-governor powersave
board-load spin 2 600000 1 &
sleep 1

stty -g >modes.before
LANG=en_US.UTF-8 cpudwell top -n 3
stty -g >modes.after
as-user cpudwell top -i 3 -n 1 -o user.json
as-user cpudwell monitor -i 3 -n 1 --textfile user.prom 2>user.log
cpudwell monitor -i 1 -n 2 --textfile steady.prom
kill $!

cpudwell monitor -i 200ms --textfile hotplug.prom &
until [ -s hotplug.prom ]; do sleep 0.1; done
cp hotplug.prom before.prom
echo 0 >/sys/devices/system/cpu/cpu1/online
sleep 1
cp hotplug.prom during.prom
echo 1 >/sys/devices/system/cpu/cpu1/online
board-load spin 1 1000 1
kill $!
wait $!

mkdir /tmp/small
mount -t tmpfs -o size=512k tmpfs /tmp/small
cpudwell monitor -i 200ms --textfile /tmp/small/a.prom 2>full.log &
until [ -s /tmp/small/a.prom ]; do sleep 0.1; done
until grep -q space full.log; do cat /dev/zero >>/tmp/small/filler 2>/dev/null || sleep 0.3; done
cp /tmp/small/a.prom full.prom
rm /tmp/small/filler
until grep -q again full.log; do sleep 0.1; done
kill $!
wait $!
ls -A /tmp/small >left
END
) || { echo "$console" && exit 1; }
echo "$console" >console

check_text "top draws, in ASCII" console $'\033\\[\\?1049h.*time at'
check_no_text "and only in ASCII" console $'[\x80-\xff]'
check_text "it leaves the second screen" console $'\033\\[\\?1049l'
check "and restores the terminal's modes" cmp modes.before modes.after

check_json "an ordinary user gets frequency, and the reason for no depth" user.json '
	(.series[0] | cpu(1) | .mean_khz > 0 and .mean_depth == null) and .quality.reason.depth != null'
check_metrics "in monitor too" user.prom '
	sum("^cpu_frequency_seconds_total.cpu=.1.,khz=.[0-9]") > 1 and
	.["cpu_depth_seconds_total{cpu=\"1\",depth=\"unknown\"}"] == .measured_seconds_total'
check_text "which logs the reason" user.log 'not readable'

# shellcheck disable=SC2016
check_metrics "two spinners hold CPU 1 at depth 2 and its lowest frequency" steady.prom '
	.measured_seconds_total as $all
	| (sum("^cpu_runnable_seconds_total.cpu=.1\"") / $all | near(2; 0.3)) and
	(sum("^cpu_active_frequency_seconds_total.cpu=.1.,khz=.[46]00000\"") | within_percent($all; 2)) and
	sum("^cpu_events_total.cpu=.1.,event=.cycles") > 0'
check_metrics "time offline is exported as that" hotplug.prom \
	'.["cpu_idle_seconds_total{cpu=\"1\",state=\"offline\"}"] > 0.5'
check "no counter goes down across hotplug" never_down before.prom during.prom hotplug.prom
for file in user steady hotplug full; do check_conserved $file.prom; done

check_text "a full disk is logged" full.log 'No space left on device'
check "and leaves nothing behind" test "$(<left)" = a.prom
