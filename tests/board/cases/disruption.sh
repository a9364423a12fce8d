#!/bin/bash
# boards: arm64-6.1 arm64-6.12 armhf-6.1
# Hotplug, suspend and loss, through each transport.
# shellcheck source=tests/board/lib.sh
source "$(dirname "$0")/../lib.sh"

transports=(perf) options=()
[[ $BOARD_ARCH == armhf ]] || transports+=(bpf) options=(--cpus 4)

boot "${options[@]}" <<END
online=/sys/devices/system/cpu/cpu1/online
for transport in ${transports[*]}; do
	stat="cpudwell stat --transport \$transport"
	\$stat -a -A -e r0 -o hotplug-\$transport.json -- sh -c "
		board-load increments 1:100; echo 0 >\$online; sleep 1; echo 1 >\$online
		sleep 0.5; board-load increments 1:23; board-load spin 2 500 1"
	\$stat --ring-size 16K -e task-clock -o loss-\$transport.json -- sh -c '
		kill -STOP \$PPID; board-load pingpong 2 1000 1; kill -CONT \$PPID; sleep 0.5; board-load spin 2 500 1'
	[ $BOARD_ARCH = armhf ] ||
		\$stat -e task-clock -o suspend-\$transport.json -- sh -c 'board-suspend 3; board-load spin 2 300 1'
done
echo 0 >\$online
cpudwell stat -o sparse.json -- board-load spin 2 300 0
END

for transport in "${transports[@]}"; do
	for run in hotplug loss; do
		check_json "$transport, $run: time is conserved" "$run-$transport.json" conserved
		check_json "$transport, $run: tracing resumes" "$run-$transport.json" '
			cpu(1) | .depth_ns["2"] > 3e8 and .active_khz > 0 and .idle_ns.active > 4e8'
	done
	check_json "$transport: the second away is offline in every measure" "hotplug-$transport.json" '
		cpu(1) | [.depth_ns, .idle_ns, .frequency_ns] | all(.offline > 1e9 and .offline < 2e9)'
	check_json "$transport: no other CPU is" "hotplug-$transport.json" 'cpu(0).idle_ns.offline == null'
	check_json "$transport: counting resumes" "hotplug-$transport.json" '.counters[0].per_cpu["1"] == 123'
	check_json "$transport: hotplug is no loss, and no disagreement" "hotplug-$transport.json" '
		.quality | .lost_events == 0 and .self_check.status != "disagrees"'

	check_json "$transport: loss is counted, and its span is unknown" "loss-$transport.json" '
		.quality.lost_events > 0 and all(.cpus[]; .depth_ns.unknown > 2e8 and .frequency_ns.unknown > 2e8)'

	[[ $BOARD_ARCH == armhf ]] ||
		check_json "$transport: suspend is suspended on every CPU, and nobody's run time" "suspend-$transport.json" '
		conserved and cpu(1).depth_ns["2"] > 2e8 and .quality.self_check.status != "disagrees"
		and all(.cpus[]; .idle_ns.suspended > 5e8 and .depth_ns.suspended == .frequency_ns.suspended)
		and .command.run_ns < .window.duration_ns - cpu(0).idle_ns.suspended + 3e8'
done

check_json "a CPU that is offline throughout leaves a hole in the numbers" sparse.json '
	conserved and cpu(1).depth_ns.offline == .window.duration_ns and cpu(1).mean_depth == null
	and .system.depth_ns.unknown == 0 and .system.max_depth >= 2'
