#!/bin/bash
# boards: arm64-6.1 arm64-6.12 armhf-6.1
# The reconstruction against the kernel's own accounting, through each transport.
# shellcheck source=tests/board/lib.sh
source "$(dirname "$0")/../lib.sh"

# The kernel's totals are read outside the window, so they must stand still at its ends: the
# frequency is parked there, and every CPU spins.
cat >measure <<'END'
name=$1 governor=$2 transport=$3 cpus=$(nproc)
cd /sys/devices/system/cpu
park='board-governor userspace; for p in cpufreq/policy*; do
	read -r khz <$p/cpuinfo_min_freq; echo $khz >$p/scaling_setspeed; done'
case $governor in
userspace) drive='for khz in 1200000 800000 2000000 1000000; do
	for p in cpufreq/policy*; do echo $khz >$p/scaling_setspeed; done; usleep 70000; done' ;;
*) drive="board-governor $governor" ;;
esac
totals() { grep . cpufreq/policy*/stats/t[io]* cpu*/cpuidle/state*/time cpu*/cpuidle/state*/usage 2>/dev/null || true; }

eval "$park"
board-load spin "$cpus" 600000 $(seq 0 $((cpus - 1))) &
spinners=$!
while [ "$(ls /proc/$spinners/task | wc -l)" -le "$cpus" ]; do usleep 20000; done
usleep 50000
totals >"$OLDPWD/$name.before"
taskset 1 cpudwell stat --transport "$transport" -e task-clock -o "$OLDPWD/$name.json" -- sh -c "
	cat /proc/board_runqueue >$OLDPWD/$name.first
	kill -STOP $spinners
	$drive
	taskset ff sh -c 'board-load burst $cpus 700; board-load migrate 3 300
		board-load burst $((3 * cpus)) 500 & board-load spin $((cpus + 2)) 300; wait'
	$park
	kill -CONT $spinners; usleep 100000
	exec cat /proc/board_runqueue >$OLDPWD/$name.last"
totals >"$OLDPWD/$name.after"
kill $spinners
END

runs=(userspace schedutil fast) options=(--icount 4) packed=bpf
[[ $BOARD_ARCH == arm64 ]] || options=() packed=auto
[[ $BOARD_KERNEL == 6.1 ]] || runs+=(delayed)

boot "${options[@]}" <<END
insmod /board/modules/board_runqueue.ko
features=/sys/kernel/debug/sched/features
[ $BOARD_KERNEL = 6.1 ] || echo NO_DELAY_DEQUEUE >\$features
sh -e measure userspace userspace perf
sh -e measure schedutil schedutil $packed
rmmod board_cpufreq
insmod /board/modules/board_cpufreq.ko fast=1
sh -e measure fast schedutil perf
if [ $BOARD_KERNEL != 6.1 ]; then
	echo DELAY_DEQUEUE >\$features
	sh -e measure delayed schedutil $packed
fi
END

# Turns two readings into {"policy0/400000": growth, "cpu0/state1/time": growth, ...}.
growth() {
	sed -E 's|^cpufreq/||; s|/(stats\|cpuidle)/|/|; s|time_in_state:||; s|:| |' "$1.before" "$1.after" |
		jq -Rn '[inputs | split(" ")] | group_by(.[0])
			| map({key: .[0][0], value: ((.[1][1] | tonumber) - (.[0][1] | tonumber))}) | from_entries'
}

# shellcheck disable=SC2016
for run in "${runs[@]}"; do
	growth "$run" >kernel
	given=(--slurpfile kernel kernel --slurpfile first "$run.first" --slurpfile last "$run.last")
	jq -c '{run: input_filename, quality: (.quality | {events, repairs, transport})}' "$run.json"

	check_json "$run: time is conserved, and none is unknown" "$run.json" '
		conserved and all(.cpus[]; .frequency_ns.unknown + .idle_ns.unknown == 0)'
	check_json "$run: nothing is lost or repaired, and the self-check agrees" "$run.json" '
		.quality | .lost_events == 0 and .repairs == 0 and .self_check.status == "agrees"'

	check_json "$run: as many transitions as total_trans" "$run.json" '
		. as $report | all(.domains[]; .cpus[0] as $cpu | $kernel[0]["policy\($cpu)/total_trans"]
			| . > 2 and . == ($report | cpu($cpu).frequency_changes))' "${given[@]}"
	check_json "$run: each residency is within 25 ms of time_in_state" "$run.json" '
		. as $report | all(.domains[]; .cpus[0] as $cpu | .lowest_khz as $parked
			| ($report | cpu($cpu).frequency_ns) as $ours
			| all($kernel[0] | to_entries[] | select(.key | test("^policy\($cpu)/[0-9]"));
				(.key | split("/")[1]) as $khz | (.value * 1e7) as $ns | $ours[$khz] // 0
				| near($ns; 25e6) or ($khz == "\($parked)" and . < $ns)))' "${given[@]}"

	[[ $BOARD_ARCH == armhf ]] ||
		check_json "$run: idle entries equal cpuidle's, and times are within 1% of the window" "$run.json" '
		.window.duration_ns as $window | .system.idle_states[1].entries > 10 and all(.cpus[]; .cpu as $cpu
			| all(.idle_states[]; "cpu\($cpu)/state\(.state)" as $state
				| .entries == $kernel[0][$state + "/usage"]
				and (.time_ns | near($kernel[0][$state + "/time"] * 1000; $window / 100))))' "${given[@]}"

	# CPU 0 also runs the shell for a moment before and after the oracle is read.
	oracle='.window.duration_ns as $window | [.cpus[] | .cpu as $cpu
		| def grown($key): $last[0][$cpu][$key] - $first[0][$cpu][$key];
		{ours: (.mean_depth * $window), oracle: grown("depth_ns"), outside: ($window - grown("time_ns")),
		 busy: .busy_ns, cpu}
		| .ours -= .outside | .margin = .oracle * 0.005 + (if $cpu == 0 then .outside else 0 end)]'
	jq -c "$oracle"' | map((.ours / .oracle - 1) * 1e4 | round / 100)' "${given[@]}" "$run.json"
	if [[ $run == delayed ]]; then
		check_json "$run: sleepers that the kernel still counts are left out" "$run.json" "$oracle"'
			| all(.ours <= .oracle + .margin) and (map(.ours) | add) < 0.99 * (map(.oracle) | add)' "${given[@]}"
	else
		check_json "$run: each CPU's depth is within 0.5% of the oracle's" "$run.json" "$oracle"'
			| all(.oracle as $oracle | .margin as $margin | .ours | near($oracle; $margin))' "${given[@]}"
	fi
done
