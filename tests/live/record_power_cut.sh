#!/usr/bin/env bash
# A copy of a loop device's image holds only what the file system has sent to the disk, which is
# what a power cut leaves.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

need_root
need mkfs.ext4 mount
need_tracing

# Mounts stay in a namespace of their own, so none is left behind.
if [[ ${1:-} != --unshared ]]; then
	unshare --mount true || skip "cannot make a mount namespace"
	rm -r "$SCRATCH"
	cd "$SOURCE_DIR"
	exec unshare --mount bash tests/live/record_power_cut.sh --unshared
fi
cleanup() { umount --lazy --quiet "$SCRATCH/before" "$SCRATCH/after" || true; }

truncate -s 32M disk
mkfs.ext4 -q disk
mkdir before after
# Left to itself, this file system would write nothing for ten minutes.
mount -o loop,commit=600 disk before || skip "cannot mount a loop device"

cpudwell record -q -o before/cut.dwell &
written() { cpudwell report --format json "$1" 2>/dev/null | jq '.window.duration_ns' | grep . || echo 0; }
for _ in {1..300}; do
	(($(written before/cut.dwell) < 2000000000)) || break
	sleep 0.2
done
kill -KILL $!
wait $! 2>/dev/null || true

cp disk cut-disk
mount -o loop cut-disk after
cpudwell report -o report.json after/cut.dwell
check_json "at most the chunk that was being written is lost" report.json '
	.quality.cut_short and .window.duration_ns > 1e9 and .quality.damaged_chunks == 0'
