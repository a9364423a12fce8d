#!/usr/bin/env bash
# The kernel takes counters off a process that gains privileges. What they had reached is no count.
# shellcheck disable=SC2016 # the wrapped shells expand their own variables
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/support/counting.sh
source "$SOURCE_DIR/tests/support/counting.sh"
need_root
need_counting

# They take another group's id, which makes the kernel protect them even from root.
cp "$(command -v touch_pages)" "$(type -P id)" .
chgrp 65534 touch_pages id
chmod g+s touch_pages id
[[ $(./id -g) == 65534 ]] || skip "set-group-ID programs have no effect here"

unknown='.command.run_ns == null and all(.counters[];
	.status == "not_counted" and .value == null and (.reason | test("set-user-ID")))'
count short.json -e task-clock,faults -- ./touch_pages 1000
check_json "a short privileged command's counts are unknown" short.json "$unknown"
count tree.json -e task-clock,faults -- sh -c 'for i in $(seq 20); do ./touch_pages 25000; done'
check_json "and so are those of a script that runs one for long" tree.json "$unknown"
count plain.json -A -e task-clock,faults -- sh -c 'for i in $(seq 3000); do (:); done'
check_json "but not those of one that only forks and exits" plain.json 'all(.counters[]; .status == "counted")'
count system.json -a -e faults -- ./touch_pages 1000
check_json "nor the whole system's" system.json '.counters[0].value > 1000'

cpudwell stat -e faults --html page.html -- sh -c 'for i in $(seq 20); do ./touch_pages 25000; done' 2>/dev/null
embedded page.html series
check_json "a page charts none of the unknown counts" series.json \
	'.counters[0] | length > 0 and all(test("[0-9]") | not)'
