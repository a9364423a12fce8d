#!/usr/bin/env bash
# What stat counts, and when, against a known number of page faults.
# shellcheck disable=SC2016 # jq and the wrapped shells expand their own variables
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/support/counting.sh
source "$SOURCE_DIR/tests/support/counting.sh"
need taskset
need_counting
pages=20000
# Starting a few programs takes this many more.
about() { echo "(.counters[0].value | . >= $1 and . < $1 + 3000)"; }
cpu=$(taskset -cp $$ | grep -oE '[0-9]+$')

count tree.json -e faults -- sh -c "touch_pages $pages; true"
check_json "children are counted" tree.json "$(about $pages) and .counters[0].status == \"counted\""
count alone.json -i -e faults -- sh -c "touch_pages $pages; true"
check_json "-i leaves them out" alone.json "$(about 1)"
count modes.json -e faults,faults:u,faults:k -- touch_pages $pages
check_json "user and kernel mode add up" modes.json \
	'.counters | map(.value) as [$all, $user, $kernel] | $all == $user + $kernel and $user > $kernel'
count kernel.json --all-kernel -e faults -- touch_pages $pages
check_json "--all-kernel" kernel.json "$(about 0)"

count user.json --all-user -e faults,cs -- sh -c "touch_pages $pages; sleep 0.01"
check_json "--all-user" user.json "$(about $pages) and (.counters[1].value // 0) == 0"
count detail.json -d -- true
check_json "-d adds cache events" detail.json 'any(.counters[]; .event | startswith("L1-dcache-loads"))'
count clusters.json --per-cluster -e faults -- touch_pages $pages
check_json "--per-cluster's parts add up" clusters.json \
	'([.counter_parts[].counters[0].value] | add) == .counters[0].value'

count cpus.json -A -e faults -- taskset -c "$cpu" touch_pages $pages
check_json "-A splits a wrapped command, and the CPUs add up" cpus.json \
	".counters[0] | .per_cpu[\"$cpu\"] >= $pages and (.per_cpu | add) == .value and .status == \"counted\""

count mean.json -r 3 -e faults --pre 'echo x >>pre' --post 'touch_pages 9000; echo x >>post' -- \
	sh -c 'touch_pages $(($(wc -l <pre) * 10000))'
check_json "-r gives the mean of 10,000, 20,000 and 30,000" mean.json "$(about $pages) and .counting.runs == 3"
check_json "and its standard error" mean.json '.counters[0] | .spread * .value | within_percent(5774; 2)'
check "--pre and --post ran for each" test "$(cat pre post | wc -l)" = 6

count series.json -I 20 -e faults -- sh -c "touch_pages $pages; sleep 0.2; touch_pages $pages"
check_json "intervals add up to the total" series.json \
	"$(about $((2 * pages))) and (.series | length > 1) and ([.series[].counters[0].value] | add) == .counters[0].value"
count few.json -I 10 --interval-count 3 -e faults -p $$
check_json "--interval-count" few.json '.series | length == 3'

count never.json -D 600000 -e faults -- touch_pages $pages
check_json "a command that ends within -D is not counted" never.json \
	'.counters[0] | .value == null and .status == "not_counted" and .reason != null'

mkfifo ctl ack gate
cat >phases <<END
say() { echo \$1 >ctl; read -r _ <ack; }
touch_pages 7000; say enable; touch_pages $pages; say disable; touch_pages 9000
END
count control.json -D -1 --control fifo:ctl,ack -e faults -- bash phases
check_json "--control counts only the enabled phase" control.json "$(about $pages)"
count by_fd.json -D -1 --control fd:5,6 -e faults -- bash phases 5<>ctl 6<>ack
check_json "also through descriptors" by_fd.json "$(about $pages)"

# attach FILE OPTION...: the target makes a thread once the counters answer.
attach() {
	touch_pages $pages gate &
	local target=$!
	exec 7>gate
	count "${@//TARGET/$target}" --control fifo:ctl,ack -e faults 7>&- &
	echo ping >ctl
	read -r _ <ack
	echo >&7
	exec 7>&-
	wait
}
attach process.json -p TARGET,TARGET
check_json "-p counts a later thread, once, and ends with the process" process.json "$(about $pages)"
attach thread.json -t TARGET -i --per-thread
check_json "-t -i counts the one thread" thread.json \
	"$(about 0) and (.counter_parts | length == 1) and (.counter_parts[0].name | startswith(\"touch_pages-\"))"
