# shellcheck shell=bash
# Each measure beside its peer. Within a round, every contender runs once.

SAME_EVENTS=sched:sched_switch,sched:sched_wakeup,sched:sched_wakeup_new,sched:sched_migrate_task
SAME_EVENTS+=,power:cpu_idle,power:cpu_frequency
PERF_RECORD=(perf record -q -a -e "$SAME_EVENTS")

# About a million events.
server_requests() { sized 250000 10000; }

# The kernel takes a second to undo what a tracer switched on.
settle() { sleep "$(sized 1.1 0.1)"; }

under_runqlat() {
	local tracer
	: >runqlat.out
	stdbuf -oL runqlat >runqlat.out &
	tracer=$!
	until grep -q Tracing runqlat.out; do
		kill -0 $tracer 2>/dev/null || return 1
		sleep 0.02
	done
	"$@"
	kill $tracer
	wait $tracer || true
}

# switch_round NAME WRAPPER...
switch_round() {
	local name=$1
	shift
	! attempt "$name" "$@" bench-load switches "$(sized 250 20)" || cat out >>"$name.ns"
}

bench_switch() {
	local name
	for _ in $(seq "$(sized 9 2)"); do
		switch_round untraced
		switch_round runqlat under_runqlat
		switch_round packed cpudwell record -q -o packed.dwell --transport bpf --
		note_recording packed packed.dwell
		switch_round counting cpudwell stat -o stat.txt --
		switch_round rings cpudwell record -q -o rings.dwell --transport perf --
		note_recording rings rings.dwell
		switch_round perf "${PERF_RECORD[@]}" -o switch.data --
		settle
	done
	for name in runqlat packed counting rings perf; do derive $name.added 'a - b' $name.ns untraced.ns; done
	versus "Added to a $(figure untraced.ns ' ns') switch: \`record\`, packed" ' ns' packed.added \
		'perf record' perf.added 0.3 0.2
	versus 'The same' ' ns' packed.added runqlat runqlat.added 0.7 0.5
	versus "The same, on perf's rings" ' ns' rings.added 'perf record' perf.added 0.9 0.8
	versus "The same: \`stat\`, with its counters" ' ns' counting.added 'perf record' perf.added - -
	cat packed.lost rings.lost 2>/dev/null | awk '{ n += $1 } END { print n }' >both.lost || true
	absolute 'Events lost in those recordings' '' both.lost 0 -
}

bench_start() {
	for _ in $(seq "$(sized 21 2)"); do
		timed count cpudwell stat --counters-only -- true
		timed perf_stat perf stat true
		timed list cpudwell list
		timed perf_list perf list
	done
	for _ in $(seq "$(sized 5 1)"); do
		settle
		timed stat_true cpudwell stat -- true
		settle
		timed record_true cpudwell record -q -o true.dwell -- true
		settle
		timed perf_true "${PERF_RECORD[@]}" -o true.data -- true
	done
	versus "\`stat --counters-only -- true\`" ' ms' count.ms 'perf stat' perf_stat.ms 0.25 0.15
	versus "\`stat -- true\`, after a pause" ' ms' stat_true.ms 'perf record' perf_true.ms 0.05 0.01
	versus "\`record -- true\`, after a pause" ' ms' record_true.ms 'perf record' perf_true.ms 0.05 0.01
	versus "\`list\`" ' ms' list.ms 'perf list' perf_list.ms 0.7 0.3
}

# record_ours NAME COMMAND...: into NAME.dwell.
record_ours() {
	timed "$1" cpudwell record -q -o "$1.dwell" -- "${DETACHED[@]}" "${@:2}"
	note_recording "$1" "$1.dwell"
}

# record_theirs NAME ZSTD_LEVEL COMMAND...: into NAME.data. Level 1 is what -z gives, and 0 is none.
record_theirs() {
	timed "$1" "${PERF_RECORD[@]}" -o "$1.data" "--compression-level=$2" -- "${DETACHED[@]}" "${@:3}"
	attempt "$1" perf report --stats -i "$1.data" || return 0
	awk '$1 == "SAMPLE" { print $3; exit }' out >>"$1.events"
	stat -c %s "$1.data" >>"$1.bytes"
}

# Leaves ours.dwell and theirs.data, of about a million events each.
need_traces() {
	[[ -e ours.ms ]] || record_ours ours bench-load server "$(server_requests)"
	[[ -e theirs.ms ]] || record_theirs theirs 0 bench-load server "$(server_requests)"
}

# per_million NAME RECORDING: NAME.ms, scaled by the events in the last round's file.
per_million() {
	[[ ! -s $2.events ]] || derive "$1.scaled" "a * 1e6 / $(tail -n 1 "$2.events")" "$1.ms"
}

bench_trace() {
	local name crowd=(perf bench sched messaging -g 10 -l "$(sized 100 10)")
	for _ in $(seq "$(sized 3 1)"); do
		record_ours ours bench-load server "$(server_requests)"
		record_theirs zipped 1 bench-load server "$(server_requests)"
		record_ours crowd "${crowd[@]}"
		record_theirs zipped_crowd 1 "${crowd[@]}"
	done
	need_traces
	record_ours tenfold bench-load server $(($(server_requests) * 10))
	for _ in $(seq "$(sized 7 2)"); do
		timed report cpudwell report ours.dwell
		timed timehist perf sched timehist -s -i theirs.data
	done
	timed report_tenfold cpudwell report tenfold.dwell
	for name in ours zipped crowd zipped_crowd; do derive $name.each 'a / b' $name.bytes $name.events; done
	per_million report ours
	per_million timehist theirs
	versus 'On disk, for each event: the server' ' bytes' ours.each 'perf record -z' zipped.each 0.5 0.25
	versus 'The same: 400 processes passing messages' ' bytes' crowd.each 'perf record -z' \
		zipped_crowd.each 0.5 0.25
	versus "\`report\`, for each million events" ' ms' report.scaled 'perf sched timehist -s' \
		timehist.scaled 0.2 0.1
	absolute "Peak memory of \`record\`, $(figure ours.events) events" ' MB' ours.mb 24 12 \
		'perf record' theirs.mb
	absolute "The same, $(figure tenfold.events) events" ' MB' tenfold.mb 24 12
	absolute "Peak memory of \`report\`, $(figure ours.events) events" ' MB' report.mb 24 12 \
		'perf sched timehist -s' timehist.mb
	absolute "The same, $(figure tenfold.events) events" ' MB' report_tenfold.mb 24 12
}

bench_idle() {
	local seconds name
	seconds=$(sized 5 1)
	attempt idle_stat cpudwell stat -a --duration "$seconds" --format json -o idle_stat.json || true
	attempt idle_record cpudwell record -q --duration "$seconds" -o idle.dwell || true
	attempt idle_record cpudwell report -o idle_record.json idle.dwell || true
	for name in stat record; do
		[[ ! -s idle_$name.json ]] ||
			jq '.overhead.wakeups / .window.duration_ns * 1e9' idle_$name.json >idle_$name.rate
		absolute "Own wake-ups a second on an idle machine: \`$name\`" '' idle_$name.rate 2 1
	done
}

bench_html() {
	need_traces
	timed html cpudwell report -o report.html ours.dwell
	timed timechart perf timechart -i theirs.data -o timechart.svg
	[[ ! -e report.html ]] || stat -c %s report.html | awk '{ print $1 / 1e6 }' >html.size
	[[ ! -e timechart.svg ]] || stat -c %s timechart.svg | awk '{ print $1 / 1e6 }' >timechart.size
	rm -f timechart.svg
	per_million html ours
	per_million timechart theirs
	versus 'HTML, for each million events' ' ms' html.scaled 'perf timechart' timechart.scaled 0.005 -
	absolute 'Its size' ' MB' html.size 2 - 'perf timechart' timechart.size
}
