#!/bin/bash
# What the recipe for a phone depends on: no /bin/sh, tracefs only under debugfs, and no terminfo.
# shellcheck source=tests/board/lib.sh
source "$(dirname "$0")/../lib.sh"

boot --cpus 2 --icount 4 <<'END'
mkdir -p /tmp/phone/proc /tmp/phone/sys /tmp/phone/dev /tmp/phone/data
cp "$(which cpudwell)" "$(which board-load)" /tmp/phone/data
for folder in proc sys dev; do mount --bind /$folder /tmp/phone/$folder; done
mount -t debugfs debugfs /tmp/phone/sys/kernel/debug
phone() { chroot /tmp/phone /data/cpudwell "$@"; }

phone stat --transport perf --format json -o - -- /data/board-load spin 2 300 1 >stat.json
phone record -o - --duration 0.3 | phone report --format json - >report.json
phone compare -r 2 --format json '/data/board-load spin 1 10' '/data/board-load spin 1 50' >compare.json
TERM=xterm-256color phone top --count 1 --interval 0.2 && echo drawn >top
END

check_json "stat finds tracefs under debugfs" stat.json '
	all(.quality.source[]; . == "tracepoint") and cpu(1).depth_ns["2"] > 2e8'
check_json "record and report work through a pipe" report.json 'conserved and .quality.events > 0'
check_json "compare needs no shell" compare.json '.comparisons[0].ratio > 2'
check_text "top runs on a terminal without terminfo" top drawn
