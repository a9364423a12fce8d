#!/usr/bin/env bash
# Writing and reading a recording take no more memory at ten times the events.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

need /usr/bin/time
! grep -q __asan_init "$BUILD_DIR/cpudwell" || skip "the sanitizers hold on to freed memory"

for length in 50000 500000; do
	/usr/bin/time -f %M -o "write-$length" record-rota "$length" >rota.dwell
	/usr/bin/time -f %M -o "read-$length" cpudwell report -o report.json rota.dwell
done
check_json "the longer one has nine million events" report.json '.quality.events >= 9e6'
for job in write read; do
	short=$(<"$job-50000") long=$(<"$job-500000")
	check "$job: $long kB against $short kB" test "$long" -le $((short + 1024)) -a "$long" -le 12000
done
