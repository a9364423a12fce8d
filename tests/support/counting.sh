# shellcheck shell=bash
# For tests of counting on the running kernel, after tests/lib.sh.

# need_counting [OPTION...]: skips unless this user can count page faults, kernel mode included.
# shellcheck disable=SC2120
need_counting() {
	cpudwell stat -x, -e page-faults "$@" -o probe.csv -- true 2>probe.err || skip "$(cat probe.err)"
	grep -q ',page-faults,' probe.csv || skip "this user may not count the kernel"
}

# count FILE OPTION...: counters alone, as JSON.
count() {
	cpudwell stat --counters-only --format json -o "$@"
}
