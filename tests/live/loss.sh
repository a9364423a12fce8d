#!/usr/bin/env bash
# What is lost is counted and shown, and by default nothing is.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
need_tracing

# The command stops cpudwell, overflows its rings, lets it go on, and then has three spinners.
# shellcheck disable=SC2016
overflow=(--ring-size 64K -- sh -c 'kill -STOP $PPID; board-load pingpong 2 400; kill -CONT $PPID
	sleep 0.3; board-load spin 3 500 0')

for transport in auto perf; do
	check_status "$transport: --strict fails on loss" 125 \
		cpudwell stat --transport "$transport" --strict --format json -o lost.json "${overflow[@]}"
	check_json "$transport: the loss is counted" lost.json '.quality.lost_events > 1000'
	check_json "$transport: time is conserved" lost.json conserved
	check_json "$transport: the gap is unknown on every CPU" lost.json '
		[.cpus[], .system, .command] | all(.depth_ns.unknown > 2e8)'
	check_json "$transport: depth is known again afterwards" lost.json '.command.depth_ns["3"] > 3e8'
	check_json "$transport: the command's run time comes from its clock" lost.json '
		.command.run_ns >= counter("task-clock").value and .command.run_ns == .command.frequency_ns.unknown
		+ ([.command.frequency_ns | del(.unknown)[]] | add // 0)'

	cpudwell stat --transport "$transport" --format json -o pingpong.json -- \
		board-load pingpong $((2 * $(nproc))) 1500
	check_json "$transport: ping-pong on every CPU loses nothing" pingpong.json '
		.quality | .events > 10000 and .lost_events == 0'
	if perf bench sched messaging -g 1 -l 1 >/dev/null 2>&1; then
		cpudwell stat --transport "$transport" --format json -o messaging.json -- \
			perf bench sched messaging -l 300 >/dev/null
		check_json "$transport: 400 messaging processes lose nothing" messaging.json '
			.quality.lost_events == 0 and .command.max_depth > 20'
	fi
done

cpudwell stat -o lost.txt "${overflow[@]}"
check_text "text shows the loss" lost.txt '[0-9M] lost'
check_text "and that the command's figures are bounds" lost.txt 'at least'
cpudwell stat -o lost.csv "${overflow[@]}"
check_text "CSV shows the loss" lost.csv '^,quality,,lost_events,[1-9]'
