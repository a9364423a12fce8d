# shellcheck shell=bash
# On top of tests/lib.sh: reads the files that monitor writes.

# Prints a file as one JSON object from each series to its value.
metrics_json() {
	jq -Rn '[inputs | select(startswith("#") | not) | capture("^cpudwell_(?<key>.*) (?<value>[^ ]+)$")
		| .value |= tonumber] | from_entries' "$1"
}

# check_metrics DESCRIPTION FILE JQ_FILTER [JQ_OPTION...], where sum(REGEX) adds the series that match.
check_metrics() {
	metrics_json "$2" >metrics.json
	# shellcheck disable=SC2016
	check_json "$1" metrics.json \
		'def sum($regex): [to_entries[] | select(.key | test($regex)).value] | add; '"$3" "${@:4}"
}

# check_conserved FILE: each breakdown of each CPU adds up to the time measured.
check_conserved() {
	# shellcheck disable=SC2016
	check_metrics "every breakdown in $1 adds up" "$1" '.measured_seconds_total as $all
		| [to_entries[] | .key |= (capture("^(?<k>cpu_(frequency_|idle_|depth_)?seconds_total.cpu=.[0-9]+.)").k // null)
			| select(.key)]
		| group_by(.key) | length >= 4 and all(map(.value) | add | near($all; 1e-6))'
}

# never_down FILE...: no counter goes down or away from one file to the next.
never_down() {
	local file
	for file; do metrics_json "$file"; done | jq -es '. as $all | length > 1 and all(range(1; length);
		$all[.] as $later | $all[. - 1] | to_entries
		| all((.key | test("^[a-z_]+_total") | not) or ($later[.key] // -1) >= .value))' >/dev/null
}

# eventually COMMAND...
eventually() {
	for _ in {1..600}; do
		"$@" 2>/dev/null && return
		sleep 0.05
	done
	"$@"
}
