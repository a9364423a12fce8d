#!/bin/bash
# Where the packed transport cannot work, it says why, and perf's rings take over.
# boards: armhf-6.1
BOARD=${BOARD:-armhf-6.1}
# shellcheck source=tests/board/lib.sh
source "$(dirname "$0")/../lib.sh"

boot <<'END'
cpudwell stat --format json -o auto.json -- true
cpudwell stat --transport bpf -- true 2>refusal.txt || echo "status $?" >>refusal.txt
END
check_json "perf's rings are chosen" auto.json '.quality.transport == "perf"'
check_text "asking for BPF fails" refusal.txt 'status 125'
check_text "with the cause" refusal.txt CONFIG_DEBUG_INFO_BTF
check_text "and the remedy" refusal.txt 'use --transport perf'
