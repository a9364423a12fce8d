# shellcheck shell=bash
# cpudwell alone: on real work, at scale, and on a board.

FORMATS=(text json csv html perfetto)

# set_workload NAME SIZE: puts its command in $workload.
set_workload() {
	local count
	case $1 in
	build)
		count=$(($(sized 5 1) * $2))
		printf 'all: %s\n' "$(seq -s ' ' -f 'unit%g' $count)" >Makefile
		printf 'unit%%:\n\tcc -O2 -D_GNU_SOURCE -I%q/src -c -o /dev/null %q/src/analysis/runqueue.c\n' \
			"$SOURCE_DIR" "$SOURCE_DIR" >>Makefile
		workload=(make -s "-j$(($(nproc) * 2))")
		;;
	server) workload=(bench-load server $(($(sized 25000 1000) * $2))) ;;
	idle) workload=(sleep "$(awk "BEGIN { print $(sized 0.4 0.05) * $2 }")") ;;
	esac
}

# A second's more life lets top draw at least once, whatever the workload's length.
under_top() { { "${workload[@]}" && sleep 1; } | TERM=xterm bench-time -t "$1" cpudwell top; }

list_beside() {
	"${workload[@]}" &
	bench-time "$1" cpudwell list || return
	wait $!
}

run_workload() {
	local run=$1 format
	timed "${run}_alone" "${DETACHED[@]}" "${workload[@]}"
	timed "${run}_stat" cpudwell stat -o stat.txt -- "${DETACHED[@]}" "${workload[@]}"
	timed "${run}_record" cpudwell record -q -o workload.dwell -- "${DETACHED[@]}" "${workload[@]}"
	note_recording "${run}_record" workload.dwell
	attempt "${run}_top" under_top "${run}_top" || true
	attempt "${run}_list" list_beside "${run}_list" || true
	for format in "${FORMATS[@]}"; do
		timed "${run}_$format" cpudwell report --format "$format" -o "workload.$format" workload.dwell
	done
}

# cost NAME [SERIES]: time and peak memory.
cost() { echo "$(figure "$1.${2:-ms}" ' ms')$(! measured "$1.mb" || figure "$1.mb" ' MB' | sed 's/^/, /')"; }

bench_workloads() {
	local name size run format runs=() row workload
	for name in build server idle; do
		for size in 1 10; do
			set_workload $name $size
			runs+=("${name}_${size}x")
			run_workload "${name}_${size}x"
		done
	done
	table Workload "Alone" "Under \`stat\`" "Under \`record\`" Events Lost "Bytes on disk"
	for run in "${runs[@]}"; do
		cells "${run/_/ }" "$(figure "${run}_alone.ms" ' ms')" "$(figure "${run}_stat.ms" ' ms')" \
			"$(figure "${run}_record.ms" ' ms')" "$(figure "${run}_record.events")" \
			"$(figure "${run}_record.lost")" "$(figure "${run}_record.bytes")"
	done
	table "Own CPU time, peak memory" "\`stat\`" "\`record\`" "\`top\`" "\`list\`"
	for run in "${runs[@]}"; do
		row=()
		for name in stat record top list; do row+=("$(cost "${run}_$name" cpu_ms)"); done
		cells "${run/_/ }" "${row[@]}"
	done
	table "\`report\`: wall time, peak memory" "${FORMATS[@]}"
	for run in "${runs[@]}"; do
		row=()
		for format in "${FORMATS[@]}"; do row+=("$(cost "${run}_$format")"); done
		cells "${run/_/ }" "${row[@]}"
	done
}

bench_scale() {
	local hits
	hits=$(sized 3000000 300000)
	for _ in $(seq "$(sized 3 1)"); do
		! attempt few simulate 8 200 "$hits" || cat out >>few.ns
		! attempt many simulate 256 100000 "$hits" || cat out >>many.ns
		! attempt crowded simulate 8 100000 "$hits" || cat out >>crowded.ns
		! attempt software bench-read page-faults || cat out >>software.ns
		! attempt hardware bench-read cycles || cat out >>hardware.ns
	done
	derive growth.ratio 'a / b' many.ns few.ns
	derive cpus.ratio 'a / b' many.ns crowded.ns

	need_traces
	if attempt import perf script --ns -i theirs.data; then
		mv out trace.txt
		for _ in $(seq "$(sized 3 1)"); do timed import cpudwell report trace.txt; done
		derive import.speed "$(stat -c %s trace.txt) / 1e3 / a" import.ms
		per_million import theirs
	fi
	table What Figure
	cells "Analysis, for each event: 8 CPUs and 200 threads" "$(spread few.ns ' ns')"
	cells "The same: 8 CPUs and 100,000 threads" "$(spread crowded.ns ' ns')"
	cells "The same: 256 CPUs and 100,000 threads" "$(spread many.ns ' ns')"
	cells "256 CPUs against 8, with as many threads; the limit is 2x" "$(spread cpus.ratio x)"
	cells "The same, against 8 CPUs with 200 threads" "$(spread growth.ratio x)"
	cells "\`report\` on \`perf script\` text, for each million events" "$(spread import.scaled ' ms')"
	cells "The same, as a rate" "$(spread import.speed ' MB/s')"
	cells "Its peak memory" "$(figure import.mb ' MB')"
	cells "\`cpudwell_read\` of \`page-faults\`" "$(spread software.ns ' ns')"
	cells "\`cpudwell_read\` of \`cycles\`" "$(spread hardware.ns ' ns')"
}

bench_board() {
	local name
	cp "$BENCH_DIR/deep-idle" .
	if attempt board "$SOURCE_DIR/dev" board --in-memory --icount 2 "
		for round in \$(seq $(sized 2 1)); do
			./deep-idle $(sized 8 4) >>board.untraced
			for transport in bpf perf; do
				cpudwell stat -a -o /dev/null --transport \$transport -- ./deep-idle $(sized 8 4) >>board.\$transport
			done
		done"; then
		for name in bpf perf; do derive board.${name}_drop 'a - b' board.untraced board.$name; done
	fi
	table "Idle board" "Time in the deepest state" "Points below untraced; the limit is 1"
	cells Untraced "$(percent board.untraced)" ""
	for name in bpf perf; do
		cells "Under \`stat -a --transport $name\`" "$(percent board.$name)" "$(spread board.${name}_drop)"
	done
}
