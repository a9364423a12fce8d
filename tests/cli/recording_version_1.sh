#!/usr/bin/env bash
# Version 1 recordings open for ever. These were made on the emulated boards, and must never be
# made again:
#
#   cpudwell record -e cycles,r0,page-faults -- \
#       sh -c 'board-load burst 3 300; board-load increments 1:345; exit 3'
# shellcheck source=tests/lib.sh disable=SC2016
source "$(dirname "$0")/../lib.sh"

# verify ARCH MACHINE CLUSTERS FIGURES: the figures are those that the board itself reported.
verify() {
	check_status "$1 opens, whole" 0 \
		cpudwell report --strict -o report.json "$SOURCE_DIR/tests/data/version-1-$1.dwell"
	check_json "it describes the board and the command" report.json '
		.machine.architecture == $machine and [.clusters[].cpus] == $clusters
		and (.quality.source | all(. == "tracepoint"))
		and .command.argv[:2] == ["sh", "-c"] and .command.exit_status == 3
		and ([.threads[] | select(.in_command and .name == "board-load")] | length == 5)
		and counter("r0").per_cpu["1"] == 345' --arg machine "$2" --argjson clusters "$3"
	check_json "it agrees with the kernel's totals" report.json '
		conserved and .quality.repairs == 0 and .quality.self_check.status == "agrees"'
	check_json "its figures are unchanged" report.json '[
		.window.duration_ns, .quality.events, ([.cpus[].switches] | add), ([.cpus[].busy_ns] | add),
		([.cpus[].idle_ns.active] | add), ([.cpus[].frequency_ns["2000000"] // 0] | add),
		.command.run_ns, counter("cycles").value] == $figures' --argjson figures "$4"
}

verify arm64 aarch64 '[[0, 1, 2, 3], [4, 5, 6, 7]]' \
	'[627476192, 1156, 300, 749071216, 887404176, 670377600, 675012880, 1158970389]'
verify armhf armv7l '[[0], [1]]' \
	'[648920544, 547, 192, 744918480, 757199360, 463817408, 618432320, 1309821034]'
