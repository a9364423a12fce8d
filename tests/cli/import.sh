#!/usr/bin/env bash
# Generated traces, in every style and as people save them, against the generator's own tally.
# shellcheck source=tests/lib.sh disable=SC2016
source "$(dirname "$0")/../lib.sh"
need jq iconv

report() { cpudwell report --format json "$@"; }

is_true='$truth[0] as $t
	| def known: with_entries(select(.value > 0));
	  .window.duration_ns == $t.duration_ns and .quality.repairs == 0
	  and (.system.depth_ns | known) == $t.system_depth_ns
	  and [.cpus[] | {busy_ns, switches} + ({depth_ns, idle_ns, frequency_ns} | map_values(known))]
		== $t.cpus
	  and ([.threads[] | {tid, name, run_ns}] | sort_by(.tid)) == ($t.threads | map(del(.pid)))'

for style in ftrace atrace old-systrace plugin raw perf perf-stacks shifted waking; do
	write_trace "$style" 30000 truth.json >"$style.txt"
	report "$style.txt" >"$style.json"
	check_json "$style text gives the truth to the nanosecond" "$style.json" "$is_true" \
		--slurpfile truth truth.json
done
for style in atrace perf; do
	check_json "$style text gives each thread's process" "$style.json" \
		'([.threads[] | {tid, pid}] | sort_by(.tid)) == ($truth[0].threads | map({tid, pid}))' \
		--slurpfile truth truth.json
done

# same_from_pipe DESCRIPTION: standard input is ftrace.txt in another form.
same_from_pipe() {
	report - >variant.json
	check_json "$1" variant.json "$is_true" --slurpfile truth truth.json
}
same_from_pipe "CRLF, doubled as by adb shell, changes nothing" < <(sed 's/$/\r\r/' ftrace.txt)
same_from_pipe "nor does a byte-order mark" < <(printf '\xef\xbb\xbf' && cat ftrace.txt)
same_from_pipe "nor UTF-16" < <(iconv -f UTF-8 -t UTF-16 ftrace.txt)
same_from_pipe "nor a missing last newline" < <(head -c -1 ftrace.txt)
same_from_pipe "nor shell noise" < <(
	printf '$ adb shell atrace sched [100%%]\ncapturing trace... done\nTRACE:\n'
	cat ftrace.txt
	echo '$ exit'
)
same_from_pipe "nor systrace's page around it" < <(
	printf '<!DOCTYPE html>\n<script>%01000000d</script>\n<!-- BEGIN TRACE -->\n' 0
	printf '  <script class="trace-data" type="application/text">\n'
	cat ftrace.txt
	printf '  </script>\n<!-- END TRACE -->\n'
)

write_trace ftrace 30000 | grep -E 'cpu_idle|cpu_frequency|softirq' >power.txt
for cpu in 3 1 2 0; do grep -F "[00$cpu] d..3" power.txt; done | report - >joined.json
check_json "buffers joined end to end are merged" joined.json \
	'[.cpus[].idle_ns] == [$whole[0].cpus[].idle_ns]' --slurpfile whole ftrace.json
check_json "without switches there is no depth, and the reason is given" joined.json \
	'.quality.source.depth == "none" and (.quality.reason.depth | test("no sched_switch"))'

sed -E 's/ sched_wak(eup|ing):/ other:/' ftrace.txt | report - >lacking.json
check_json "without wake-ups there is busy time but no depth" lacking.json \
	'.quality.source.depth == "none" and .system.mean_depth == null
	 and [.cpus[].busy_ns] == [$truth[0].cpus[].busy_ns]' --slurpfile truth truth.json
sed 's/ sched_migrate_task:/ other:/' ftrace.txt | report - >lacking.json
check_json "without migrations depth is approximate, and the system's is still right" lacking.json \
	'.quality.source.depth == "approximate" and .system.depth_ns == $whole[0].system.depth_ns' \
	--slurpfile whole ftrace.json
check_json "so it is from sched_waking" waking.json '.quality.source.depth == "approximate"'
grep -F 'prev_pid=100 ' ftrace.txt | grep 'next_prio' | report - >lacking.json
check_json "one thread's switches say nothing of a CPU" lacking.json \
	'(.quality.reason.depth | test("only some")) and all(.cpus[]; (.busy_ns // 0) == 0)'

sed -z 's/line\nbreak/one line/g' ftrace.txt |
	awk 'NR < 9000 || NR > 12000 || !/\[002\] d/; NR == 12000 { print "CPU:2 [LOST 700 EVENTS]" }' |
	report - >lost.json
check_json "lost events make unknown time" lost.json \
	'conserved and .quality.lost_events == 700 and cpu(2).idle_ns.unknown > 10e6'

report --clusters 0+3,1-2 ftrace.txt >clusters.json
check_json "--clusters groups CPUs" clusters.json '[.clusters[].cpus] == [[0, 3], [1, 2]] and conserved'
check_status "clusters that overlap are bad usage" 64 report --clusters 0-2,2-3 ftrace.txt
check_status "a cluster that is not there is refused" 1 report --clusters 0-3,4-7 <(echo cpus=4 && cat ftrace.txt)
check_text "and the trace's CPUs are named" err "the trace's are 0-3"

# refused DESCRIPTION FILE REGEX
refused() {
	check_status "$1 is refused" 1 cpudwell report "$2"
	check_text "with the cause" err "$3"
}
refused "a file that is no trace" "$SOURCE_DIR/LICENSE" 'LICENSE: not a recording, nor a trace'
check "in one line" test "$(wc -l <err)" = 1
refused "endless input" /dev/zero 'not a recording'
refused "an empty file" /dev/null 'empty'
refused "a compressed trace" <(head -n 9 ftrace.txt | gzip) 'zcat'
refused "a trace of other events" <(grep softirq ftrace.txt) 'no sched_switch, cpu_idle or cpu_frequency'
refused "a header alone" <(echo cpus=4) 'the trace has no'
refused "a trace on a counter clock" <(sed -E 's/ 5000\.([0-9]+):/ \1:/' ftrace.txt) 'time in seconds'
TMPDIR=$SCRATCH/none refused "a missing temporary folder" ftrace.txt 'set TMPDIR'

printf '\x17\x08\x44tracing6\0' >trace.dat
printf 'PERFILE2' >perf.data
mkdir programs
for pair in trace.dat:trace-cmd perf.data:perf; do
	file=${pair%:*} program=${pair#*:}
	check_status "$file needs its program" 1 env PATH="$SCRATCH/programs" "$BUILD_DIR/cpudwell" report "$file"
	check_text "which is named" err "takes $program, which is not installed"
	printf '#!/bin/sh\ncat ftrace.txt; echo "out of cheese" >&2; exit 3\n' >"programs/$program"
	chmod +x "programs/$program"
	PATH=$SCRATCH/programs:$PATH refused "the text of a $program that fails" "$file" 'status 3: out of cheese'
done

if [[ -x /usr/bin/time ]] && ! grep -qs 'CPUDWELL_SANITIZE:BOOL=ON' "$BUILD_DIR/CMakeCache.txt"; then
	for steps in 50000 500000; do
		write_trace atrace "$steps" | /usr/bin/time -f %M -o "$steps.kb" cpudwell report - >/dev/null
	done
	check "ten times the events take no more memory" test "$(<500000.kb)" -lt "$(($(<50000.kb) + 1000))"
fi
