#!/usr/bin/env bash
# What list prints on any machine, for any user.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
need jq

cpudwell list -o all.json
check_json "every event has a name, a kind and a verdict" all.json '
	.events | length > 50 and all((.name | type) == "string" and (.kind | type) == "string" and
		(.usable | type) == "boolean")'
check_json "what is not usable says why" all.json '[.events[], .presets[]] | all(.usable or .reason)'
check_json "no name is listed twice" all.json '[.events[].name] | length == (unique | length)'
check_json "the presets are listed apart" all.json '
	[.presets[] | select(.kind == "preset").name] == ["cache", "branch", "tlb", "stalls"]'

cpudwell list --names >names
jq -r '.events[] | select(.usable).name' all.json >usable
check "--names gives the usable events" cmp names usable

cpudwell list >text
check_no_text "the text fits 80 columns" text '.{81}'
cpudwell list --details generic preset >details
check_no_text "so do the details" details '.{81}'

cpudwell list sw -o kind.json
check_json "a kind filters" kind.json '.presets == [] and (.events | length > 5 and all(.kind == "software"))'
cpudwell list 'l1-?CACHE-load*' --kind cache -o glob.json
check_json "a glob matches names in either case" glob.json '.events | length == 4'
cpudwell list --kind hardware mispredicted -o word.json
check_json "a word matches descriptions" word.json '[.events[].name] == ["branch-misses"]'
cpudwell list --all ld_retired --kind pmu -o foreign.json
check_json "--all knows Arm's events everywhere" foreign.json 'any(.events[]; .name == "ld_retired")'

cpudwell list --details faults -o faults.json
check_json "details of a name are that event's alone, with its encoding" faults.json '
	[.events[] | .name, .encodings[0].type, .encodings[0].config] == ["page-faults", 1, "0x2"]'
cpudwell list --details 'software/config=5/' -o typed.json
check_json "anything that -e takes has details" typed.json '.events[0].encodings[0].config == "0x5"'
cpudwell list software --format csv >list.csv
check_text "CSV has the same entries" list.csv '^,events,task-clock,kind,software$'

check_status "a pattern that matches nothing fails" 1 cpudwell list instrucions
check_text "and names the nearest event" err "did you mean 'instructions'"
check_status "an unknown kind is bad usage" 64 cpudwell list --kind hardwear
