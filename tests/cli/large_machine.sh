#!/usr/bin/env bash
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

simulate 128 2000 100000 text >page
check "128 CPUs fold into a screen or so" test "$(wc -l <page)" -lt 45
check_text "of clusters" page '^big: CPUs 64-127'
check_no_text "within 80 columns" page '.{81}'
