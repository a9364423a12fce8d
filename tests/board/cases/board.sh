#!/bin/bash
# The board is what the other cases take it for, judged without cpudwell.
# boards: arm64-6.1 arm64-6.12 armhf-6.1
# shellcheck source=tests/board/lib.sh
source "$(dirname "$0")/../lib.sh"

boot <<'END'
cd /sys/devices/system/cpu
cat cpufreq/policy*/scaling_governor | xargs >/work/governors
cat cpu*/cpu_capacity | uniq | wc -l >/work/capacities
cat cpu0/cpuidle/state*/name 2>/dev/null | xargs >/work/idle
cd /work
cat /sys/bus/event_source/devices/arm*/cpus | xargs >pmus
as-user id -u >user
perf stat -a -A -x, -e r0 -o increments board-load increments 0:12 1:345

insmod /board/modules/board_runqueue.ko
taskset -p 1 $$ >/dev/null
# At equal priority, a kernel worker that has just run for long queues behind them for a second.
renice 19 $$
board-load spin 3 600000 1 &
until [ "$(cut -d' ' -f39 /proc/$!/task/*/stat | grep -c 1)" = 3 ]; do sleep 0.1; done
cat /proc/board_runqueue >before
sleep 1
cat /proc/board_runqueue >after
kill $!
for load in realtime burst migrate pingpong; do board-load $load 4 50; done
END

check_text "two frequency domains run schedutil" governors '^schedutil schedutil$'
check_text "the clusters differ in capacity" capacities '^2$'
check_text "each cluster has a PMU" pmus '^(0 1|0-3 4-7|1 0)$'
[[ $BOARD_ARCH == armhf ]] || check_text "there are three idle states" idle '^WFI cpu-retention cpu-off$'
check_text "there is an ordinary user" user '^1000$'
check_text "software increments are exact" increments '^CPU1,345,'
# shellcheck disable=SC2016
check_json "the oracle sees three spinners on one CPU" after '
	all(.contradictions == 0) and (.[1] as $after | $before[0][1] |
		($after.depth_ns - .depth_ns) / ($after.time_ns - .time_ns) | . > 2.99 and . < 3.5)' \
	--slurpfile before before
