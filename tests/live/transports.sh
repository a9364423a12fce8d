#!/usr/bin/env bash
# The packed transport on this kernel, against perf's rings and perf itself.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/transports/lib.sh
source "$SOURCE_DIR/tests/transports/lib.sh"
need_root
need perf
for transport in perf bpf; do
	cpudwell stat --transport $transport -- true 2>err || skip "$(head -n 1 err)"
done

cp "$(type -P sleep)" renamed-sleep
cat >workload <<'END'
perf bench sched pipe -l 10000 >/dev/null
perf bench sched messaging --thread -g 1 -l 20 >/dev/null
for i in $(seq 30); do ./renamed-sleep 0.001; done
END

side-by-side sh workload >both.txt
[[ $(figure both.txt perf lost) == 0 ]] || skip "the machine is too busy for perf's rings"
for kind in switch wakeup new fork exec; do
	check "BPF has each $kind that perf has" agree both.txt perf $kind
done
# perf misses a few hits, such as those that come while it wakes another tracer's reader.
check "BPF has next to nothing else" agree both.txt bpf 'switch|wakeup|new|migrate|idle|fork|exec' 200
check "a new name is noticed" grep -q '^bpf 1 name .* renamed-sleep$' both.txt
check "names are not repeated" test "$(hits both.txt bpf name)" -lt $(($(hits both.txt bpf switch) / 4))

side-by-side -o sh workload >old.txt
# There, a wake-up on another CPU can change the state before it is read.
check "the state can be read from the task, as before Linux 5.18" agree old.txt perf switch 1000

side-by-side -s 65536 sh workload >full.txt
check "full rings count what they drop" loss_adds_up full.txt $(($(figure full.txt bpf lost) / 20))
check "a filling ring wakes the reader" test "$(figure full.txt bpf bell)" = 1
check "a gap has two ends" test "$(grep -c '^bpf . gap ' full.txt)" = "$(grep -c '^bpf . gap-end ' full.txt)"
side-by-side -s $((16 << 20)) true >roomy.txt
check "a ring with room does not" test "$(figure roomy.txt bpf bell)" = 0

cpudwell stat --format json -o default.json -- true
check_json "it is the default" default.json '.quality.transport == "bpf"'

if unshare --pid --fork --mount-proc true; then
	unshare --pid --fork --mount-proc cpudwell stat --transport bpf --format json -o inside.json -- \
		./renamed-sleep 0.05
	check_json "in a PID namespace the command is followed" inside.json '.command.run_ns > 0'
	check_text "and named" inside.json '"name": *"renamed-sleep"'
fi

install -m 755 "$(type -P cpudwell)" ours && chmod 755 .
check_status "without privilege, asking for it fails" 125 \
	setpriv --reuid 65534 --regid 65534 --clear-groups ./ours stat --transport bpf -- true
check_text "and says what is needed" err CAP_BPF

# The command stops its own reader for as long as the workload runs.
# shellcheck disable=SC2016
cpudwell stat --transport bpf --ring-size 4K --format json -o lossy.json -- \
	sh -c 'kill -STOP $PPID; sh workload; kill -CONT $PPID'
check_json "a loss is reported, and its time is unknown" lossy.json \
	'.quality.lost_events > 20000 and conserved and .system.depth_ns.unknown > 0'

perf stat -a -x, -o beside.csv -e sched:sched_switch,context-switches -- \
	cpudwell stat --transport bpf -o /dev/null -- sh workload
# shellcheck disable=SC2016
check "perf sees every switch beside it" awk -F, '$3 ~ /sched_switch/ { seen = $1 }
	$3 == "context-switches" { all = $1 } END { exit !(all > 10000 && seen > all * 0.98) }' beside.csv

# ids_of PID KIND: the ids of the BPF programs or maps that a process holds.
ids_of() { awk -v key="$2_id:" '$1 == key { print $2 }' /proc/"$1"/fdinfo/* | sort -u; }

all_gone() {
	local id
	for _ in {1..300}; do
		for id in "${@:2}"; do
			! bpftool "$1" show id "$id" >/dev/null 2>&1 || { sleep 0.1 && continue 2; }
		done
		return
	done
	return 1
}

need bpftool
# shellcheck disable=SC2016
cpudwell stat --transport bpf -- sh -c 'echo $$ >command.pid; exec sleep 100' &
victim=$!
until [[ -s command.pid ]]; do sleep 0.05; done
mapfile -t programs < <(ids_of $victim prog)
mapfile -t maps < <(ids_of $victim map)
check "programs are loaded while it runs" bpftool prog show id "${programs[0]}"
check "and maps" bpftool map show id "${maps[0]}"
kill -KILL $victim
wait $victim 2>/dev/null || true
check "no program outlives SIGKILL" all_gone prog "${programs[@]}"
check "nor any map" all_gone map "${maps[@]}"
kill "$(<command.pid)" 2>/dev/null || true
