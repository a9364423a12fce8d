#!/bin/bash
# boards: arm64-6.1 arm64-6.12 armhf-6.1
# The reconstruction against the kernel's own accounting, through each transport.
# shellcheck source=tests/board/lib.sh
source "$(dirname "$0")/../lib.sh"

# The kernel's totals are read outside the window, so they must stand still at its ends: there the
# frequency is parked at the lowest, and only the first idle state is allowed.
cat >park <<'END'
board-governor userspace
for p in cpufreq/policy*; do read -r khz <$p/cpuinfo_min_freq; echo $khz >$p/scaling_setspeed; done
for state in cpu?/cpuidle/state[12]; do [ ! -e $state ] || echo 1 >$state/disable; done
for cpu in cpu?; do taskset -pc ${cpu#cpu} $$ >/dev/null; done
END
cat >load <<'END'
for state in cpu?/cpuidle/state[12]; do [ ! -e $state ] || echo 0 >$state/disable; done
board-governor $1
[ $1 != userspace ] || for khz in 1200000 800000 2000000 1000000; do
	for p in cpufreq/policy*; do echo $khz >$p/scaling_setspeed; done
	usleep 70000
done
cpus=$(nproc)
board-load burst $cpus 700
board-load migrate 3 300
board-load burst $((2 * cpus)) 400 &
length=$((cpus > 2 ? 700 : 3000))
board-load spin $((4 * cpus)) $length $(seq 0 $((cpus - 1))) &
board-load spin $((12 * cpus)) $length
wait
END
cat >measure <<'END'
here=$PWD name=$PWD/$1 governor=$2 transport=$3
cd /sys/devices/system/cpu
totals() { grep . cpufreq/policy*/stats/t[io]* cpu?/cpuidle/state*/time cpu?/cpuidle/state*/usage 2>/dev/null || true; }
sh $here/park
totals >$name.before
taskset 1 cpudwell stat --transport $transport -e task-clock -o $name.json -- sh -c "
	cat /proc/board_runqueue >$name.first
	taskset ff sh $here/load $governor
	sh $here/park
	exec cat /proc/board_runqueue >$name.last"
totals >$name.after
END

runs=(userspace schedutil fast) options=(--icount 1) packed=bpf
[[ $BOARD_ARCH == arm64 ]] || options=() packed=auto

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
	taskset 1 cpudwell stat -e task-clock -o delayed.json -- sh -c '
		grep ^cpu1 /proc/schedstat >schedstat; cat /proc/board_runqueue >delayed.first
		board-load spin 1 1500 1 & board-load burst 3 1500 1; wait
		grep ^cpu1 /proc/schedstat >>schedstat; cat /proc/board_runqueue >delayed.last'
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
	jq -c '{run: input_filename, window, quality: (.quality | {events, repairs, transport})}' "$run.json"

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
				| $kernel[0][$state + "/usage"] as $entries | ($kernel[0][$state + "/time"] * 1000) as $ns
				| if .state == 0 then .entries > 0 and .entries <= $entries + 1
				else .entries == $entries and (.time_ns | near($ns; $window / 100)) end))' "${given[@]}"

	# CPU 0 also runs the shell for a moment before and after the oracle is read.
	jq -c '.window.duration_ns as $window | .cpus[] | .cpu as $cpu
		| def grown($key): $last[0][$cpu][$key] - $first[0][$cpu][$key];
		(if $cpu == 0 then $window - grown("time_ns") else 0 end) as $outside
		| {cpu, ours: (.mean_depth * $window - $outside), oracle: grown("depth_ns"), $outside}' \
		"${given[@]}" "$run.json" >>integrals
done

# The emulator can stop a CPU for milliseconds between a change of nr_running and its tracepoint,
# so the runs are taken together.
jq -s 'group_by(.cpu) | map(([.[].oracle] | add) as $oracle
	| {error: (([.[].ours] | add) / $oracle - 1), edges: (2 * ([.[].outside] | add) / $oracle)})' integrals >depth.json
echo "depth against the oracle, in percent: $(jq -c 'map(.error * 1e4 | round / 100)' depth.json)"
check_json "each CPU's depth is within 0.5% of the oracle's" depth.json 'all((.error | fabs) <= 0.005 + .edges)'

# With delayed dequeue the oracle counts sleepers. The scheduler's own run and wait times do not.
# shellcheck disable=SC2016
[[ $BOARD_KERNEL == 6.1 ]] ||
	check_json "delayed dequeue raises nr_running, and not our depth" delayed.json '
		cpu(1).mean_depth * .window.duration_ns
		| within_percent($wanted; 1) and . < 0.98 * ($last[0][1].depth_ns - $first[0][1].depth_ns)' \
		--slurpfile first delayed.first --slurpfile last delayed.last \
		--argjson wanted "$(awk '{ sum = $8 + $9 - sum } END { printf "%.0f", sum }' schedstat)"
