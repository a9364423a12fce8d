#!/bin/bash
# An ordinary user at each level of perf_event_paranoid, following doctor's advice; then lockdown.
# boards: arm64-6.1 arm64-6.12
# shellcheck source=tests/board/lib.sh
source "$(dirname "$0")/../lib.sh"

boot --cpus 2 <<'END'
for level in 4 3 2 1 0 -1; do
	echo $level >/proc/sys/kernel/perf_event_paranoid
	as-user cpudwell doctor -o doctor$level.json
	as-user cpudwell list hardware -o list$level.json
	as-user cpudwell stat -a -e cycles -- true 2>system$level.txt || true
done
as-user cpudwell doctor >doctor.txt
as-user cpudwell stat -e sched:sched_switch -- true 2>tracepoint.txt || true
as-user sh -c "echo $(sed -n 's/^ *sudo \(mount .*\)/\1/p' doctor.txt)" >/tmp/advice
sh /tmp/advice
(ulimit -l 0 && as-user cpudwell stat -o traced.json -- true)
END
boot --cpus 1 --cpufreq none --append lockdown=confidentiality <<'END'
cpudwell doctor -o lockdown.json
END

# shellcheck disable=SC2016
verdict='def verdict($name): first(.checks[] | select(.name == $name));'
allowed='[.permissions | .own_processes, .kernel_mode, .whole_system] | map(select(.)) | length'
for level in 4 3 2 1; do
	next=$((level > 2 ? 2 : level - 1))
	check_json "at $level, doctor gives the level, what works and the next step" doctor$level.json "$verdict
		($allowed) == 2 - $next and (verdict(\"permissions\") |
		(.finding | test(\"is $level\")) and (.remedy | split(\"\n\")[1] | test(\"=$next \")))"
	check_json "and list agrees" list$level.json ".events[0].usable == ($level <= 2)"
	check_text "stat -a names the level" system$level.txt "perf_event_paranoid is $level"
done
check_json "at 0 only tracing is missing" doctor0.json "$verdict ($allowed) == 3 and
	(verdict(\"tracepoints\").remedy | test(\"paranoid=-1\") and test(\"mount\"))"
check_json "at -1 only tracefs is in the way" doctor-1.json "$verdict verdict(\"tracepoints\") |
	(.finding | test(\"tracefs\")) and (.remedy | test(\"paranoid\") | not)"
check_text "a tracepoint's name cannot be looked up then" tracepoint.txt tracefs
check_json "the advice works, with rings that fit the mlock limit" traced.json '
	.quality.source.depth == "tracepoint"'
check_json "lockdown has its own message" lockdown.json "$verdict"'
	verdict("tracepoints") | .status == "no" and (.finding | test("lockdown"))'
