#!/usr/bin/env bash
# The HTML report as a file: its steps, its size and its data. No browser is needed.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

# check_steps DESCRIPTION STEP_NS COUNT REPORT_ARGUMENT...
check_steps() {
	cpudwell report -o page.html "${@:4}"
	embedded page.html series
	check_json "$1" series.json "[.steps[][0]] as \$starts |
		.step_ns == $2 and \$starts == [range($3) | \$starts[0] + . * $2]"
	check "and stays within 2 MB" test "$(stat -c %s page.html)" -le 2000000
}

for length in 4ms 3s 20s 1h 1d; do record-tides 4 "$length" 2000 8 >"$length.dwell"; done
check_steps "4 ms get steps of 20 us" 20000 200 4ms.dwell
check_steps "3 s get steps of 20 ms" 20000000 150 3s.dwell
check_steps "20 s get steps of 200 ms" 200000000 100 20s.dwell
check_steps "an hour gets steps of 10 s" 10000000000 360 1h.dwell
check_steps "a day gets steps of 2 min" 120000000000 720 1d.dwell
check_steps "--interval is kept" 30000000 667 --interval 30ms 20s.dwell
check_steps "one that does not fit grows" 10000000 2000 --interval 1us 20s.dwell
check_steps "steps fit the chosen span" 10000000 100 --from 3.005s --to 4.005s 20s.dwell
check_json "and start with it" series.json '.steps[0][0] == 3005000000'

record-tides 256 1h 100 40 >large.dwell
check_steps "256 CPUs get steps of 20 s for an hour" 20000000000 180 large.dwell
record-tides 1024 1m 100 8 >huge.dwell
check_steps "1,024 CPUs get steps too" 1000000000 60 huge.dwell
check_json "and share 256 rows" series.json '[.cpus[].cpu_count] == [range(256) | 4]'
record-tides 16 20s 2000 31 >dense.dwell
cpudwell report --interval 10ms -o page.html dense.dwell
check "the densest small machine stays within 2 MB" test "$(stat -c %s page.html)" -le 2000000

record-tides 4 20s 2000 300 >continuous.dwell
cpudwell report -o page.html continuous.dwell
embedded page.html series
cpudwell report -o whole.json continuous.dwell
# shellcheck disable=SC2016
check_json "many frequencies are grouped into bands, each with the time of those that it holds" series.json '
	.domains[1].frequency | .band_khz as $width | .bands | length <= 32 and (to_entries | all(
		(.key | tonumber) as $top | (.value | split(",")[0] | tonumber) - ($whole[0].clusters[1] |
		[.frequency_ns | to_entries[] | select(.key | tonumber? | . > $top - $width and . <= $top).value] |
		add / 4e6) | fabs <= 0.501))' --slurpfile whole whole.json

cpudwell report -o file.html 20s.dwell
cpudwell report --format html - < <(cat 20s.dwell) >pipe.html
check "a pipe gives the same page" cmp file.html pipe.html

embedded file.html report
embedded file.html series
check_no_text "no name in the report can be markup" report.json '<'
check_no_text "nor one in the series" series.json '<'
cpudwell report -o whole.json 20s.dwell
# shellcheck disable=SC2016
check_json "the findings are those of the JSON report" report.json \
	'[., $whole[0] | .system.cores_enough, .system.busy_ns, .threads, .quality] | .[:4] == .[4:]' \
	--slurpfile whole whole.json

# Rounds of 70 ms do not line up with the steps, so most readings span two.
record-tides 4 21s 300 8 >uneven.dwell
cpudwell report -o page.html uneven.dwell
embedded page.html series
check_json "counts are spread over the steps, and none is dropped" series.json '
	.counters[0][-1] | split(",") | map(tonumber? // 0) |
	(.[1:] | add / length) / .[0] | . > 0.999 and . < 1.001'

check_status "stat writes a page" 0 cpudwell stat --html stat.html -- true
embedded stat.html report
check_json "about its command" report.json '.command.argv == ["true"]'
check_text "and its usual text too" err elapsed
check_status "a page that cannot be written is an error" 1 cpudwell report --format html -o /dev/full 3s.dwell
