#!/usr/bin/env bash
# monitor's memory and file stay the same size while processes come and go.
# SOAK_PROCESSES sets how many do so after the warm-up.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/prometheus.sh
source "$SOURCE_DIR/tests/prometheus.sh"
need_tracing
if grep -qs 'CPUDWELL_SANITIZE:BOOL=ON' "$BUILD_DIR/CMakeCache.txt"; then
	skip "the sanitizer holds on to freed memory"
fi

churn() { seq "$1" | xargs -P 4 -n 1 true; }
heap_kb() { awk '$1 == "RssAnon:" { print $2 }' "/proc/$monitor/status"; }

# The queue of events grows to the largest burst, up to a multiple of the ring. With a small ring,
# other programs' bursts cannot pass for a leak.
cpudwell monitor --textfile soak.prom -i 200ms --ring-size 64K &
monitor=$!
eventually test -s soak.prom
churn 5000
before=$(heap_kb)
cp soak.prom before.prom
processes=${SOAK_PROCESSES:-20000}
churn "$processes"
after=$(heap_kb)
kill $monitor
wait $monitor

check_metrics "it saw the processes" soak.prom ".trace_events_total + .lost_events_total > 2 * $processes"
# A record of each would take over 2 MB.
check "memory is flat: $before kB, then $after kB" test $((after - before)) -lt 1024
check "no series came with them" \
	test "$(grep -vc 'khz=' soak.prom)" -le $(($(grep -vc 'khz=' before.prom) + 8 * $(nproc --all)))
check "no counter went down" never_down before.prom soak.prom
