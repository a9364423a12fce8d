#!/usr/bin/env bash
# Bad usage of stat is refused by name, before the command starts.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

# refused MESSAGE OPTION...
refused() {
	local message=$1
	shift
	check_status "refuses $*" 64 cpudwell stat "$@" -- touch started
	check_text "  and says why" err "$message"
}

for flag in --topdown --metric-only --table --per-node --no-merge --summary --null --bpf-counters; do
	refused "perf stat's .*$flag.* is not supported" "$flag"
done
refused "perf stat's -T " -T
refused "perf stat's -v " -vv
refused "--filter is not supported" --filter 'prev_pid == 1'
refused "did you mean '--per-core'" --per-cor3
refused "page-faults" -e page-fault
refused "cannot be used with -a" -p $$ -a
refused "-p and -t" -p $$ -t $$
refused "-p: 'x'" -p 12,x
refused "needs -p or -t" --per-thread
refused "only one of -A" -A --per-core
refused "only one of -x" -x, -j
refused "only one of -x" -j --format csv
refused "needs a separator" -x ''
refused "needs -I" --interval-count 3
refused "-I: '1s'" -I 1s
refused "-r and -I" -r 2 -I 100
refused "needs --control" -D -1
refused "fifo:CTL" --control ctl
refused "mkfifo" --control fifo:missing
touch plain
refused "not a FIFO" --control fifo:plain
refused "descriptor 57" --log-fd 57
refused "-o and --log-fd" --log-fd 1 -o out.txt
refused "--all-user and --all-kernel" --all-user --all-kernel
refused "not in /etc/passwd" --user 'no such user'
refused "no CPU 4000" --counters-only -C 4000
refused "a name for each cgroup" -G a,,b
check "no command was started" test ! -e started

check_status "a bad -o fails before the command starts" 125 cpudwell stat -o missing/out -- touch started
check "so it did not start" test ! -e started

cpudwell stat --help >help
while read -r option; do
	check_text "the manual has $option" "$SOURCE_DIR/docs/man/cpudwell-stat.1.scd" "\\*$option\\*"
done < <(grep -oE '^ +(-., )?--[a-z-]+' help | grep -oE -- '--[a-z-]+' | grep -vE 'help|usage|version')
