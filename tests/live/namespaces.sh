#!/usr/bin/env bash
# In a container, thread ids and clocks are not the kernel's own.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
need_tracing
unshare --pid --fork --mount-proc true || skip "cannot make a PID namespace"

spinners_are_found='.command | .depth_ns["3"] + .depth_ns.unknown > 8e8 and .run_ns > 1e8'

unshare --pid --fork --mount-proc cpudwell stat --format json -o inside.json -- board-load spin 3 1000 0
check_json "inside a PID namespace, the command is followed" inside.json "$spinners_are_found"
check_json "and time is conserved" inside.json conserved

cpudwell stat --format json -o around.json -- unshare --pid --fork board-load spin 3 1000 0
check_json "so is a command that makes one" around.json "$spinners_are_found"

# shellcheck disable=SC2016
unshare --pid --fork --mount-proc sh -c 'sleep 5 & cpudwell stat -p $! --duration 0.2 -o attached.json'
check_json "what was attached to there is null, with the reason" attached.json '
	.command | .wait_ns == null and (.reason | test("namespace"))'

if unshare --time --fork true 2>/dev/null; then
	unshare --time --monotonic 1000 --fork cpudwell stat -o shifted.json -- board-load spin 3 1000 0
	check_json "a time namespace changes nothing" shifted.json "$spinners_are_found"
fi
