# shellcheck shell=bash
# A series is a file in the scratch folder, with one figure for each round. If a command fails,
# NAME.failed holds the cause, and every series NAME.* is shown as not measured.

quick=${quick:-0}

# sized FULL QUICK
sized() { if ((quick)); then echo "$2"; else echo "$1"; fi; }

# attempt NAME COMMAND...: the command's output goes to ./out. It is not tried again once it fails.
attempt() {
	local name=$1 status=0
	shift
	[[ ! -e $name.failed ]] || return 1
	"$@" >out 2>err || status=$?
	((status)) || return 0
	{ grep -m 1 '[a-z] [a-z]' err || echo "exit status $status"; } | tr '|' / >"$name.failed"
	return 1
}

# timed NAME COMMAND...: adds a round to NAME.ms, NAME.cpu_ms and NAME.mb.
timed() { attempt "$1" bench-time "$@" || true; }

# Runs the words after it as an orphan, so that their CPU time and memory do not count as the tool's.
# shellcheck disable=SC2016,SC2034
DETACHED=(sh -c '({ "$@" >/dev/null && echo done; } &) | grep -q done' sh)

# derive NEW EXPRESSION A [B]: a series computed, round by round, from a and b.
derive() {
	local new=$1 expression=$2 series
	shift 2
	for series; do
		[[ ! -e ${series%%.*}.failed ]] || cp -n "${series%%.*}.failed" "${new%%.*}.failed"
		[[ -s $series ]] || return 0
	done
	paste "$@" | awk "NF == $# { a = \$1; b = \$2; print $expression }" >"$new"
}

median() { sort -g "$1" | awk '{ v[NR] = $1 } END { print (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'; }

# rounded NUMBER: three significant digits, or a whole number with commas.
rounded() {
	awk -v n="$1" 'BEGIN { size = n < 0 ? -n : n; printf(size >= 100 ? "%.0f" : size >= 0.001 ? "%.3g" : "%.1g", n) }' |
		sed -E ':a; s/^(-?[0-9]+)([0-9]{3})/\1,\2/; ta'
}

measured() { [[ -s $1 && ! -e ${1%%.*}.failed ]]; }

# percent SERIES: a share near 100 needs more digits than other figures.
percent() { if measured "$1"; then printf "%.2f%%" "$(median "$1")"; else figure "$1"; fi; }

# figure SERIES [UNIT]: its median.
figure() {
	if measured "$1"; then
		echo "$(rounded "$(median "$1")")${2:-}"
	else
		echo "not measured: $(cat "${1%%.*}.failed" 2>/dev/null || echo 'no result')"
	fi
}

# spread SERIES [UNIT]: its median, and its range if it has one.
spread() {
	local range=''
	if measured "$1" && (($(wc -l <"$1") > 1)); then
		range=" ($(rounded "$(sort -g "$1" | head -n 1)") to $(rounded "$(sort -g "$1" | tail -n 1)"))"
	fi
	echo "$(figure "$@")$range"
}

# verdict SERIES LIMIT GOAL: either may be -.
verdict() {
	measured "$1" || return 0
	awk -v value="$(median "$1")" -v limit="$2" -v goal="$3" 'BEGIN {
		if (goal != "-" && value <= goal) print "goal met"
		else if (limit != "-") print value <= limit ? "within limit" : "**over limit**" }'
}

cells() {
	printf '| %s ' "$@"
	echo '|'
}

# table HEADING...: starts a table, unless that one is being printed already.
current_table=''
table() {
	[[ $current_table != "$*" ]] || return 0
	end_table
	current_table=$*
	cells "$@"
	printf '|%.0s---' "$@"
	echo '|'
}

end_table() {
	[[ -z $current_table ]] || echo
	current_table=''
}

peers_table() { table What cpudwell Peer "Ratio (range)" Limit Goal Verdict; }

with_unit() { [[ $1 == - ]] || echo "$1$2"; }

# versus WHAT UNIT OURS PEER_NAME PEER LIMIT GOAL: a row whose limit and goal are ratios.
versus() {
	local ratio=$3-over-$5.ratio
	ratio=${ratio//./_}.ratio
	derive "$ratio" 'b ? a / b : 1e9' "$3" "$5"
	peers_table
	cells "$1" "$(figure "$3" "$2")" "\`$4\`: $(figure "$5" "$2")" \
		"$(! measured "$ratio" || spread "$ratio" x)" "$(with_unit "$6" x)" "$(with_unit "$7" x)" \
		"$(verdict "$ratio" "$6" "$7")"
}

# absolute WHAT UNIT OURS LIMIT GOAL [PEER_NAME PEER]: a row whose limit and goal are in its unit.
absolute() {
	peers_table
	cells "$1" "$(spread "$3" "$2")" "${6:+\`$6\`: $(figure "$7" "$2")}" "" \
		"$(with_unit "$4" "$2")" "$(with_unit "$5" "$2")" "$(verdict "$3" "$4" "$5")"
}

# note_recording NAME FILE: adds a round to NAME.events, NAME.lost and NAME.bytes.
note_recording() {
	attempt "$1" cpudwell report --format json "$2" || return 0
	jq .quality.events out >>"$1.events"
	jq .quality.lost_events out >>"$1.lost"
	stat -c %s "$2" >>"$1.bytes"
}

describe_machine() {
	local model busy
	model=$(lscpu | sed -n 's/^Model name: *//p' | head -n 1)
	busy=$(cpudwell stat -a --duration 0.5 --format json 2>&1 |
		jq '[.cpus[].busy_ns] as $busy | ($busy | add / length) / .window.duration_ns * 100 | round')
	echo "$model, $(nproc) CPUs, Linux $(uname -r), $(perf --version 2>/dev/null || echo no perf)."
	echo "The default transport was $TRANSPORT. The machine was $busy% busy beforehand."
	((!quick)) || echo "These are the quick sizes."
	echo
}
