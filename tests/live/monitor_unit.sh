#!/usr/bin/env bash
# The installed systemd unit is valid, and its capabilities and system calls are enough to measure.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/prometheus.sh
source "$SOURCE_DIR/tests/prometheus.sh"
need systemd-analyze setpriv strace cmake
need_root
need_tracing
if grep -qs 'CPUDWELL_SANITIZE:BOOL=ON' "$BUILD_DIR/CMakeCache.txt"; then
	skip "the sanitizer cannot run under strace"
fi

cmake --install "$BUILD_DIR" --prefix "$SCRATCH/usr" >/dev/null
unit=$SCRATCH/usr/lib/systemd/system/cpudwell-monitor.service
setting() { sed -n "s/^$1=//p" "$unit"; }

check_text "the unit runs the installed program" "$unit" "^ExecStart=$SCRATCH/usr/bin/cpudwell monitor"
check_status "systemd accepts it" 0 systemd-analyze verify --man=no "$unit"
check_no_text "with every setting" err cpudwell

expand_calls() {
	local name
	for name; do
		if [[ $name == @* ]]; then
			# shellcheck disable=SC2046 # a list of names
			expand_calls $(systemd-analyze syscall-filter "$name" | awk 'NR > 1 && $1 != "#" { print $1 }')
		else
			echo "$name"
		fi
	done
}
# shellcheck disable=SC2046
expand_calls $(setting SystemCallFilter) >allowed

# The unit has systemd mount tracefs. Here that is done in a namespace that ends with the run.
capabilities=$(setting CapabilityBoundingSet | tr '[:upper:]' '[:lower:]' | sed 's/ *cap_/,+/g')
for transport in auto perf; do
	unshare --mount sh -ec 'mountpoint -q /sys/kernel/tracing || mount -t tracefs tracefs /sys/kernel/tracing
		exec "$@"' sh setpriv --no-new-privs --bounding-set "-all$capabilities" strace -f -qq -o calls \
		cpudwell monitor --textfile unit.prom -i 100ms -n 2 --transport $transport
	check_metrics "$transport: its capabilities are enough to trace and count" unit.prom \
		'.trace_events_total > 0 and sum("^cpu_events_total") > 0'
	refused=$(sed -En 's/^[0-9]+ +([a-z0-9_]+)\(.*/\1/p' calls | sort -u | grep -vxFf allowed || true)
	check "$transport: its filter allows every call${refused:+, but for $refused}" test -z "$refused"
done
