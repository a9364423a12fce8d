#!/usr/bin/env bash
# The HTML report in Chromium. This writes the pages, and page.js makes the checks.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
need chromium node

# page NAME INTERVAL FILE: the page picks its own steps, which should be those of the JSON series.
page() {
	cpudwell report -o "$1.html" "$3"
	cpudwell report --interval "$2" -o "$1.json" "$3"
}

# It has enough events that its steps are merged while it is read.
record-tides 8 20s 4000 12 >small.dwell
page small 200ms small.dwell
record-tides 256 20s 100 20 >large.dwell
page large 200ms large.dwell
cpudwell stat --html stat.html -- true 2>/dev/null
cpudwell stat --counters-only --html counters.html -- sleep 0.7 2>/dev/null

if [[ -n ${CPUDWELL_TRACES:-} ]]; then
	page phone 10ms "$CPUDWELL_TRACES/qcom8-surfaceflinger.html"
	page juno 10ms "$CPUDWELL_TRACES/juno-sched-load.dat"
fi

check "the pages work" node "$SOURCE_DIR/tests/browser/page.js"
