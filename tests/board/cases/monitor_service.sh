#!/bin/bash
# Debian's systemd runs the unit as it is shipped, as the first process of a PID namespace.
# shellcheck source=tests/board/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/board/cache.sh
source "$SOURCE_DIR/tests/board/cache.sh"
# shellcheck source=tests/prometheus.sh
source "$SOURCE_DIR/tests/prometheus.sh"

fetch_systemd() {
	apt_open "$BOARD_ARCH"
	apt-get -c apt/config -qq install --download-only systemd
	for package in apt/archives/*.deb; do dpkg-deb -x "$package" root; done
	rm -rf root/usr/share root/usr/lib/*/gconv root/lib/systemd/system/*.wants root/lib/systemd/*-generators
	tar -C root -cf systemd.tar .
	rm -rf apt root
}
cached "systemd-$BOARD_ARCH" fetch_systemd
cp "$CACHE/systemd-$BOARD_ARCH/systemd.tar" .

mkdir units
sed 's|@CMAKE_INSTALL_FULL_BINDIR@|/usr/bin|' "$SOURCE_DIR/cmd/monitor/cpudwell-monitor.service.in" \
	>units/cpudwell-monitor.service
cat >units/trial.service <<'END'
[Unit]
Wants=cpudwell-monitor.service
After=cpudwell-monitor.service
SuccessAction=exit-force
FailureAction=exit-force

[Service]
Type=oneshot
ExecStart=/bin/busybox sh /etc/systemd/system/trial
END
cat >units/trial <<'END'
cd /var/lib/prometheus/node-exporter
for _ in $(seq 40); do grep -qs ^cpudwell_cpu_events_total cpudwell.prom || sleep 1; done
cat "/proc/$(systemctl show -P MainPID cpudwell-monitor)/status" >/status
echo 0 >/sys/devices/system/cpu/cpu1/online
sleep 1
systemctl stop cpudwell-monitor
systemctl show -P Result cpudwell-monitor >/result
END

boot --cpus 2 <<'END'
mkdir /new
mount -t tmpfs tmpfs /new
tar -C /new -xf systemd.tar
rm systemd.tar
cd /new
mkdir -p dev proc sys run tmp var/tmp etc/systemd/system var/lib/prometheus/node-exporter
chown user var/lib/prometheus/node-exporter
cp /work/units/* etc/systemd/system
cp /etc/passwd /etc/group etc
cp /build/cpudwell usr/bin
cp /bin/busybox bin
for program in cat grep seq sleep; do ln -s busybox bin/$program; done
mount --rbind /dev dev
mount --rbind /sys sys
container=board unshare -mpf sh -c 'cd /new && mount --move . / &&
	exec chroot . /lib/systemd/systemd --unit=trial.service --log-target=console \
		--default-standard-output=null' </dev/null
cp status result var/lib/prometheus/node-exporter/cpudwell.prom /work
END

check_text "the service stops in good order" result '^success$'
check_text "it ran under a filter" status '^Seccomp:.2'
check_text "with the unit's capabilities alone" status '^CapEff:.000000c000a04002'
check_metrics "and still traced and counted" cpudwell.prom '.running == 0 and .trace_events_total > 0
	and sum("^source_info.*source=.tracepoint") == 3 and sum("^cpu_events_total.*cycles") > 0'
check_metrics "and heard of hotplug" cpudwell.prom 'sum("^cpu_idle_seconds_total.*offline") > 0.5'
