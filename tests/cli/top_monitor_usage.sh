#!/usr/bin/env bash
# What top and monitor refuse before they measure anything.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

for arguments in '--interval 0' '--interval 1ms' '--interval soon' '--count 0' '--duration -1' extra; do
	# shellcheck disable=SC2086 # a list of words
	check_status "top refuses $arguments" 64 cpudwell top $arguments
done
check_status "top refuses a file that it cannot write" 1 cpudwell top -n 1 -o missing/top.json

check_status "monitor needs a file" 64 cpudwell monitor
check_status "with a name that node_exporter reads" 64 cpudwell monitor --textfile metrics.txt
check_text "and says so" err '\.prom'
check_status "in a folder that exists" 1 cpudwell monitor --textfile missing/a.prom
check_text "and says so" err 'cannot write to missing/a.prom: No such file'
check_status "an unknown event is bad usage" 64 cpudwell monitor --textfile a.prom -e cylces
check "and makes no file" test ! -e a.prom

echo 'apt_upgrades_pending 3' >apt.prom
ln -s apt.prom link.prom
mkdir folder.prom
mkfifo pipe.prom
for name in apt link folder pipe; do
	check_status "monitor does not replace $name.prom" 1 cpudwell monitor -n 1 --textfile $name.prom
done
check_text "the other program's metrics are intact" link.prom '^apt_upgrades_pending 3$'
