#!/bin/bash
# shellcheck disable=SC2016 # jq has variables too
# Situations in which other tools have given wrong numbers.
# shellcheck source=tests/board/lib.sh
source "$(dirname "$0")/../lib.sh"

boot --icount 4 <<'END'
cd /sys/devices/system/cpu/cpufreq
stat() { name=$1; shift; cpudwell stat -o "$OLDPWD/$name.json" "$@"; }
reload() { rmmod board_cpufreq; insmod /board/modules/board_cpufreq.ko "$@"; board-governor schedutil; }

board-governor userspace
echo 1200000 >policy0/scaling_setspeed
echo 2000000 >policy4/scaling_setspeed
stat idle -- taskset 1 sleep 2
stat throttled -- board-load spin 1 500 5
stat capped -- sh -c 'sleep 0.5; echo 1000000 >policy4/scaling_max_freq; sleep 0.5'
stat remote -- taskset 1 sh -c 'mkfifo /tmp/go; taskset 8 sh -c "read x </tmp/go; exec board-load spin 1 500 3" &
	sleep 0.2; echo >/tmp/go; wait'

for n in 1 2 3 4; do mkdir /sys/fs/cgroup/$n; done
stat cgroups -- sh -c 'for n in 1 2 3 4; do
	sh -c "echo 0 >/sys/fs/cgroup/$n/cgroup.procs; exec board-load spin 1 1500 2" & done; wait'
stat realtime -- taskset 1 board-load realtime 3 800 2
echo '20000 100000' >/sys/fs/cgroup/1/cpu.max
stat limited -- sh -c 'echo 0 >/sys/fs/cgroup/1/cgroup.procs; exec board-load spin 1 1000 2'

board-load realtime 1 60000 6 &
sleep 0.3
stat hogged -a --duration 0.3
kill $!

as-user cpudwell stat -o "$OLDPWD/user.json" -- sh -c 'board-load spin 1 1000 2; sleep 2'
as-user cpudwell stat -o "$OLDPWD/user.txt" -- true

reload domains=4,2,2
stat domains -- board-load spin 1 500 7
reload name=amd-pstate-epp autonomous=1 2>/dev/null || true
stat silent -- board-load spin 1 500 5
END

for run in *.json; do check_json "${run%.json}: time is conserved" "$run" conserved; done

check_json "a fixed governor is 100% at the starting frequency" idle.json '
	cpu(1).frequency_ns["1200000"] == .window.duration_ns and cpu(7).frequency_ns["2000000"] == .window.duration_ns'
check_json "a CPU that sleeps throughout has its idle state" idle.json '
	all(.cpus[]; .idle_ns.unknown == 0) and ([.cpus[].idle_ns["2"]] | max) > 1.9e9'
check_json "an idle machine has a depth near 0, and its idle task never waits" idle.json '
	.system.mean_depth < 0.1 and all(.threads[]; .tid > 0) and all(.clusters[]; .all_idle_ns > 1.7e9)'

# The emulator's cycle counter runs at 1 GHz whatever is requested.
check_json "a clock below the request is shown beside it and flagged" throttled.json '
	cpu(5) | .active_khz == 2000000 and (.delivered_khz | within_percent(1e6; 5)) and .delivered_below_requested'
check_json "a cap explains a low clock" capped.json '
	(cpu(4) | .capped_ns["1000000"] > 4e8 and .frequency_ns["1000000"] > 4e8) and cpu(0).capped_ns == {}'

check_json "a thread woken from CPU 0 raises only CPU 3" remote.json 'cpu(3).mean_depth > 0.5 and cpu(0).mean_depth < 0.2'
check_json "four spinners in four cgroups are depth 4" cgroups.json 'cpu(2).depth_ns["4"] > 1.2e9'
check_json "real-time threads count too" realtime.json 'cpu(2).depth_percentiles["90"] >= 3'
check_json "throttled time stands apart, beside cpu.stat's" limited.json '
	.command.throttled_ns as $kernel | $kernel > 5e8 and (cpu(2).runnable_on_idle_ns | within_percent($kernel; 15))'
check_json "a spinner that emits nothing is known from the start" hogged.json '
	cpu(6) | .busy_share > 0.8 and .depth_ns.unknown == 0 and .idle_ns.unknown == 0'

check_json "an ordinary user gets the kernel's totals, labelled" user.json '
	.quality.source == {frequency: "kernel_totals", idle: "kernel_totals", depth: "none"}
	and cpu(0).frequency_ns["1200000"] == .window.duration_ns
	and (cpu(2).idle_ns.active | near(1e9; 2e8)) and cpu(2).mean_depth == null and .command.wait_ns == null'
check_text "and one line on how to get the rest" user.txt '^To get the rest: '

check_json "three domains and two core types stay apart" domains.json '
	[.domains[].cpus] == [[0, 1, 2, 3], [4, 5], [6, 7]] and [.clusters[].cpus] == [[0, 1, 2, 3], [4, 5, 6, 7]]
	and cpu(6).mean_khz == cpu(7).mean_khz and cpu(6).mean_khz != cpu(5).mean_khz'
check_json "where hardware picks the frequency, it is measured and no residency is claimed" silent.json '
	.quality.source.frequency == "measured" and cpu(5).frequency_ns == {unknown: .window.duration_ns}
	and (cpu(5).delivered_khz | within_percent(1e6; 5))'

boot --icount 4 --cpus 2 --idle rejected <<'END'
cpudwell stat --strict -o rejected.json -- sleep 1 || echo $? >status
END
check_json "the self-check sees an idle state that firmware refuses" rejected.json '
	.quality.self_check | .status == "disagrees" and (.disagreements[0] | test("firmware rejected"))'
check_text "and --strict fails" status 125

boot --icount 4 --cpus 2 --idle none --cpufreq none <<'END'
cpudwell stat -o bare.json -- sh -c 'board-load spin 1 500 1; sleep 0.5'
END
check_json "without cpuidle or cpufreq, busy time is known and the states have no name" bare.json '
	conserved and (cpu(1).busy_ns | near(5e8; 1.5e8)) and all(cpu(1).idle_states[]; .name == null)
	and cpu(1).frequency_ns == {unknown: .window.duration_ns} and (.quality.reason.frequency | test("cpufreq"))'
