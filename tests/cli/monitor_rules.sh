#!/usr/bin/env bash
# The example queries give the figures of a made-up machine: see support/clockwork.h.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
need promtool

clockwork_metrics >minute.prom
check "promtool has no complaint about the metrics" promtool check metrics <minute.prom
cp "$SOURCE_DIR/cmd/monitor/rules.yml" .
check "nor about the rules" promtool check rules rules.yml

# The manual's queries are the rules' own.
squeeze() { tr -d ' \n'; }
queries=0
while read -r -d '`' query; do
	queries=$((queries + 1))
	check "the manual's query $queries is a rule" grep -qF -- "$(squeeze <<<"$query")" <(squeeze <rules.yml)
done < <(awk '/^```promql/ { on = 1; next } on && /^```/ { on = 0; print "`" } on' "$SOURCE_DIR/docs/monitor.md")
check "the manual has queries" test $queries -gt 0

# expect QUERY VALUE
expect() {
	cat <<END
      - expr: 'round(1000 * sum($1))'
        eval_time: 20m
        exp_samples: [{ labels: '{}', value: $2 }]
END
}

{
	echo 'rule_files: [rules.yml]'
	echo 'tests:'
	echo '  - interval: 1m'
	echo '    input_series:'
	# Counters grow by the same each minute. Gauges stand still, as after the monitor's death.
	awk '!/^#/ {
		values = $1 ~ /_total/ ? "0+" $2 "x30" : $2 "+0x30"
		if (!sub(/{/, "{instance=\"a\",", $1)) $1 = $1 "{instance=\"a\"}"
		printf "      - { series: \047%s\047, values: \047%s\047 }\n", $1, values
	}' minute.prom
	echo '    promql_expr_test:'
	expect 'instance:cpudwell_busy:ratio' 514
	expect 'cpu:cpudwell_depth:mean{cpu="3"}' 1200
	expect 'instance:cpudwell_four_cores_enough:ratio' 600
	expect 'cpu:cpudwell_active_frequency:mean_hertz{cpu="1"} / 1e9' 1625
	expect 'state:cpudwell_idle:ratio{name="cpu-off"}' 143
	expect 'cpu_cluster:cpudwell_instructions_per_cycle:ratio{cpu_cluster="big"}' 1500
	expect 'ALERTS{alertname="CpudwellStale"}' 1000
	expect 'ALERTS' 1000
} >test.yml
check "the rules give the machine's figures, and notice a stale file" promtool test rules test.yml
