#!/usr/bin/env bash
# doctor and list agree with what stat finds on this kernel, with a seccomp filter and without.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
need jq

cpudwell doctor -o doctor.json
cpudwell doctor >doctor.txt
check_no_text "the text fits 80 columns" doctor.txt '.{81}'
check_json "every subject has a verdict" doctor.json '
	["permissions", "counters", "user reads", "tracepoints", "frequency", "idle"] - [.checks[].name] == []'
[[ $(jq .permissions.own_processes doctor.json) == true ]] || skip "this user may count nothing"

cpudwell stat -o stat.json -- true
# shellcheck disable=SC2016
check_json "doctor names the sources that stat uses" doctor.json \
	'.source == $stat[0].quality.source' --slurpfile stat stat.json
check_json "and the transport, if there is one" doctor.json '
	(.transport != null) == (.source.depth == "tracepoint")'

cpudwell list --names generic >names
cpudwell stat --counters-only -e "$(cat names)" -o usable.json -- true
check_json "what list calls usable opens" usable.json 'all(.counters[]; .status != "not_supported")'

if [[ $(jq '.pmus | length' doctor.json) == 0 ]]; then
	check_json "a missing PMU is not blamed on permissions" doctor.json '
		.checks[] | select(.name == "counters") | .status == "no" and
		(.finding | test("no PMU") and (test("paranoid|permi") | not))'
	check_json "and the rest still counts" stat.json '
		any(.counters[]; (.event | startswith("page-faults")) and .value > 0)'
fi

for answer in EPERM ENOSYS; do
	deny-perf $answer cpudwell doctor -o filtered.json
	check_json "doctor names seccomp when it answers $answer" filtered.json '
		.checks[0] | .status == "no" and (.finding | test("seccomp"))'
	deny-perf $answer cpudwell list software >filtered.txt
	check_text "so does list" filtered.txt seccomp
	deny-perf $answer cpudwell stat --counters-only -e page-faults -- true 2>filtered.txt || true
	check_text "so does stat" filtered.txt seccomp
done
