#!/bin/bash
# Recordings made on a board: they report the same here, and survive what a board does to them.
# boards: arm64-6.1 arm64-6.12 armhf-6.1
# shellcheck source=tests/board/lib.sh disable=SC2016
source "$(dirname "$0")/../lib.sh"

cp "$SOURCE_DIR"/tests/data/version-1-*.dwell .
boot <<'END'
cpudwell record -e cycles,r0 -o load.dwell -- sh -c 'board-load burst 4 1000; board-load increments 1:345'
for name in load version-1-arm64 version-1-armhf; do cpudwell report -o $name.json $name.dwell; done

cpudwell record -o idle.dwell --duration 5s

cpudwell record -o killed.dwell &
until cpudwell report killed.dwell >/dev/null 2>&1; do sleep 0.2; done
sleep 1
board-load spin 1 100
sleep 1.2
kill -KILL $!

cpudwell record -o hotplug.dwell -- sh -c '
	online=/sys/devices/system/cpu/cpu1/online
	sleep 0.3; echo 0 >$online; sleep 0.5; echo 1 >$online; sleep 0.3'

mkdir /tmp/small
mount -t tmpfs -o size=24k small /tmp/small
board-load burst 4 60000 &
cpudwell record -o /tmp/small/full.dwell 2>full.err || echo $? >full.status
kill $!
cp /tmp/small/full.dwell .

echo kept >/tmp/user.dwell
chown user /tmp/user.dwell
as-user cpudwell record -o /tmp/user.dwell --duration 1s 2>user.err || echo $? >user.status
cat /tmp/user.dwell* >user.left
chmod 644 load.dwell
as-user cpudwell report --format json load.dwell >user.json
END

for name in load version-1-arm64 version-1-armhf; do
	check "$name reports the same here" cmp $name.json <(cpudwell report --format json $name.dwell)
done
check "and without privilege" cmp load.json user.json
check_json "all is measured, and nothing is lost" load.json 'conserved
	and (.quality | .lost_events == 0 and .repairs == 0 and (.source | all(. == "tracepoint")))
	and counter("r0").per_cpu["1"] == 345'

for name in idle killed hotplug full; do cpudwell report -o $name.json $name.dwell; done
check_json "an idle board is woken under twice a second" idle.json '
	.overhead.wakeups <= 2 * .window.duration_ns / 1e9'
check_json "the default counters are not multiplexed" idle.json 'all(.counters[]; .status != "scaled")'
check_json "what ran over a second before SIGKILL is there" killed.json '
	conserved and .quality.cut_short and any(.threads[]; .name == "board-load")'
check_json "hotplug is recorded" hotplug.json '
	conserved and .quality.damaged_chunks == 0 and cpu(1).idle_ns.offline > 400e6'
check_text "a full disk fails the recording" full.status '^1$'
check_text "with its cause" full.err 'No space left on device'
check_json "and what was written opens" full.json '
	conserved and .quality.cut_short and .quality.damaged_chunks == 0 and .quality.events > 1000'
check_text "a user who may not trace is refused" user.status '^1$'
check_text "with the cause" user.err 'cannot record: .'
check "and loses nothing" test "$(<user.left)" = kept
