#!/usr/bin/env bash
# `report` on recordings of tests/support/rota.h, whose every figure is known.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

record-rota 1000 >cpudwell.dwell

cpudwell report -o all.json
check_json "time is conserved" all.json 'conserved and .window.duration_ns == 1e9'
check_json "each CPU's figures are the rota's" all.json '
	[.cpus[:3][].busy_ns] == [600e6, 400e6, 300e6] and cpu(1).depth_ns["2"] == 200e6
	and cpu(0).frequency_ns["800000"] == 1e9 and cpu(2).frequency_ns["2000000"] == 500e6
	and cpu(3).idle_ns.offline == 1e9 and counter("cycles").value == 3e6'
check_json "a thread's row has its run, wait, worst wait and clusters" all.json '
	.threads[] | select(.name == "pool-2")
	| [.run_ns, .wait_ns, .worst_wait_ns, .cluster_ns["0"]] == [200e6, 200e6, 200e3, 200e6]'
check_json "a process's row sums its threads" all.json '
	[.processes[] | [.pid, .run_ns]] == [[100, 1e9], [200, 300e6]]'
check_status "a whole recording passes --strict" 0 cpudwell report --strict
check_text "text goes to stdout, with the threads" out 'pool-2'
check "and nothing to stderr" test ! -s err
check "a pipe gives the same" cmp all.json <(record-rota 1000 | cpudwell report --format json -)

cpudwell report --from 250ms --to 0.75 -o span.json
check_json "--from and --to" span.json 'conserved and .window.start_ns == 250e6
	and .window.duration_ns == 500e6 and cpu(0).busy_ns == 300e6 and counter("cycles").value == 1.5e6'
cpudwell report --cpu 1-2 -o cpus.json
check_json "--cpu" cpus.json '[.cpus[].cpu] == [1, 2] and (.system.mean_depth | near(0.9; 1e-9))
	and counter("cycles").value == 2e6'
cpudwell report --pid 100 -o pid.json
check_json "--pid" pid.json '.command | .run_ns == 1e9 and .wait_ns == 200e6'
cpudwell report --comm 'pool-*' -o comm.json
check_json "--comm" comm.json '.command | .run_ns == 400e6 and .depth_ns["2"] == 200e6'
cpudwell report --threads 1 -o one.json
check_json "--threads" one.json '[.threads[].name] == ["main"] and .other_threads.run_ns == 700e6'

cpudwell report --interval 300ms -o series.json
check_json "--interval in JSON" series.json '
	[.series[] | cpu(0).busy_ns] == [180e6, 180e6, 180e6, 60e6] and (.series | all(conserved))'
cpudwell report --interval 300ms -o series.csv
check_text "--interval in CSV" series.csv '^900000000,cpus,0,busy_ns,60000000'

cpudwell report -o whole.pftrace
cpudwell report --from 100ms --to 200ms -o part.pftrace
check "--from and --to narrow a Perfetto trace" \
	test $(($(wc -c <whole.pftrace) / $(wc -c <part.pftrace))) -ge 8

size=$(wc -c <cpudwell.dwell)
head -c $((size / 2)) cpudwell.dwell >cut.dwell
check_status "a cut recording opens" 0 cpudwell report cut.dwell
check_text "and says so" out 'cut short'
check_status "but fails --strict" 1 cpudwell report --strict cut.dwell

cp cpudwell.dwell damaged.dwell
printf 'damage' | dd of=damaged.dwell bs=1 seek=$((size * 55 / 100)) conv=notrunc status=none
cpudwell report -o damaged.json damaged.dwell
check_json "a damaged chunk is unknown time, and the rest is read" damaged.json '
	conserved and .window.duration_ns == 1e9 and .quality.damaged_chunks == 1
	and cpu(0).frequency_ns == {"800000": 900e6, "unknown": 100e6}
	and (cpu(0).depth_ns.unknown | near(100e6; 1e6)) and counter("cycles").value == 3e6'
check_status "damage fails --strict" 1 cpudwell report --strict damaged.dwell
check_text "after a report that names it" out 'damaged'

# refused STATUS MESSAGE ARGUMENT...
refused() {
	check_status "report ${*:3} is refused" "$1" cpudwell report "${@:3}"
	check_text "with its reason" err "$2"
}
echo 'not a trace' >notes.txt
head -c 20 cpudwell.dwell >stub.dwell
{ head -c 8 cpudwell.dwell && printf '\002'; } >later.dwell
refused 1 'cannot open missing' missing -o new.json
check "a failure leaves no empty results behind" test ! -e new.json
refused 1 'notes.txt' notes.txt -o all.json
check "and keeps earlier ones" test -s all.json
refused 1 'Is a directory' .
refused 1 'stub.dwell: it ends before anything was measured' stub.dwell
refused 1 'version 2' later.dwell
refused 1 '256 MiB in a row are damaged' <(cat cut.dwell /dev/zero)
refused 1 'ends before --from' --from 2s
refused 1 'ends before --from' --from 2s -o late.pftrace
refused 1 'no thread that ran belongs to process 7' --pid 7
refused 1 "matches 'nobody'" --comm nobody
refused 1 'choose from 0-3' --cpu 9
refused 1 'knows its own clusters' --clusters 0,1-3
refused 1 'No space left' -o /dev/full
refused 64 'later than --from' --from 2 --to 1
refused 64 'unexpected argument' cut.dwell damaged.dwell
refused 64 'Perfetto' --cpu 0 --format perfetto
refused 64 'would overwrite cut.dwell, which is a recording' -o cut.dwell
check_status "stat does not overwrite a recording either" 64 cpudwell stat -o cut.dwell -- true
check_status "nor does its page" 64 cpudwell stat --html cut.dwell -- true
refused 64 'would overwrite notes.txt, which is the input' -o notes.txt notes.txt
