#!/bin/bash
# The two transports deliver the same hits, field for field, of every kind.
# boards: arm64-6.1 arm64-6.12
# shellcheck source=tests/board/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/transports/lib.sh
source "$SOURCE_DIR/tests/transports/lib.sh"

boot <<'END'
policy=/sys/devices/system/cpu/cpufreq/policy4
side-by-side sh -c "
	board-load burst 6 500 & board-load migrate 3 500 & board-load pingpong 2 500 &
	for i in \$(seq 40); do /bin/true; done
	echo 1000000 >$policy/scaling_max_freq; sleep 0.2; echo 2000000 >$policy/scaling_max_freq
	wait" >load.txt
side-by-side -s 4096 board-load pingpong 4 1000 >full.txt
side-by-side taskset 1 sh -c 'echo 0 >/sys/devices/system/cpu/cpu5/online
	echo 1 >/sys/devices/system/cpu/cpu5/online' >hotplug.txt
cp "$(which side-by-side)" /tmp
/tmp/side-by-side board-suspend 2 >suspend.txt
END

for kind in switch wakeup new migrate idle frequency limits fork exec; do
	check "BPF has each $kind that perf has" agree load.txt perf $kind
done
for kind in switch new idle frequency limits fork exec; do
	check "BPF has no other $kind" agree load.txt bpf $kind
done
# perf misses what happens while it wakes a reader or starts a thread's counters.
check "BPF has few other wake-ups and migrations" agree load.txt bpf 'wakeup|migrate' 10
check "no switch is missing" test "$(broken_chains load.txt)" = 0
check "nothing is lost" test "$(figure load.txt bpf lost)" = 0
check "threads have their names" grep -q '^bpf 1 name .* board-load$' load.txt

check "full rings count what they drop" loss_adds_up full.txt 20
check "a CPU is seen to leave and to return" agree hotplug.txt perf 'leaving|dying|arriving'
check "a suspend is seen to begin and to end" agree suspend.txt perf 'suspend|resume'
check "and only once" test "$(hits suspend.txt bpf 'suspend|resume')" = 2

# Each stamps a hit for itself. The host cannot stall the board in between, but the emulator can
# still turn to another CPU for some milliseconds.
boot --icount 2 <<'END'
cpudwell record -q --transport perf -o perf.dwell -- cpudwell record -q --transport bpf -o bpf.dwell -- \
	board-load burst 12 400
for transport in perf bpf; do
	cpudwell report --threads all -o $transport.json $transport.dwell
done
END
jq -s . perf.json bpf.json >both.json
# shellcheck disable=SC2016
check_json "the results are the same" both.json '
	def workers(figure): [.threads[] | select(.name == "board-load" and .tid != .pid) | figure] | add;
	.[0] as $perf | .[1] | .quality.transport == "bpf" and .quality.repairs == 0 and conserved
	and (workers(.run_ns) | within_percent($perf | workers(.run_ns); 3))
	and (workers(.wait_ns) | near($perf | workers(.wait_ns); ($perf | workers(.run_ns)) * 0.03))'
