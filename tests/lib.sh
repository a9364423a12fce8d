# shellcheck shell=bash
# Shared by every shell test. A test runs in a scratch folder of its own, with the program under
# test first on PATH. It exits 0 when it passes and 77 when it cannot run here.
set -euo pipefail
export LC_ALL=C

SOURCE_DIR=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD_DIR=${BUILD_DIR:-$SOURCE_DIR/build}
PATH=$BUILD_DIR:$BUILD_DIR/tests:$PATH
SCRATCH=$(mktemp -d)
checks=0 failures=0

# A test that sets something up outside its scratch folder redefines this.
cleanup() { :; }

finish() {
	local status=$?
	jobs -p | xargs -r kill 2>/dev/null || true
	cleanup
	rm -rf "$SCRATCH"
	if ((status == 0 && checks == 0)); then
		echo "not ok: the test checked nothing"
		status=1
	fi
	((failures == 0)) || status=1
	exit "$status"
}
trap finish EXIT
cd "$SCRATCH"

skip() {
	echo "skipped: $*"
	exit 77
}

need() {
	local program
	for program; do command -v "$program" >/dev/null || skip "$program is not installed"; done
}

need_root() { ((EUID == 0)) || skip "needs root"; }

need_tracing() {
	cpudwell stat --format json -o probe.json -- true
	[[ $(jq -r .quality.source.depth probe.json) == tracepoint ]] ||
		skip "$(jq -r .quality.reason.depth probe.json)"
}

# embedded PAGE NAME: writes the page's data to NAME.json.
embedded() { sed -n "s|^<script type=\"application/json\" id=\"$2-data\">\(.*\)</script>\$|\1|p" "$1" >"$2.json"; }

# check DESCRIPTION COMMAND...
check() {
	local description=$1
	shift
	checks=$((checks + 1))
	if "$@"; then
		echo "ok: $description"
	else
		echo "not ok: $description"
		failures=$((failures + 1))
	fi
}

json_holds() {
	local file=$1 filter=$2
	shift 2
	[[ -s $file && $(jq -L "$SOURCE_DIR/tests" "$@" "include \"lib\"; $filter" "$file") == true ]] &&
		return
	echo "  false of $file: $filter"
	jq -c . "$file" | head -c 6000 || true
	echo
	return 1
}

text_holds() {
	grep -Eq -- "$2" "$1" && return
	echo "  $1 has no match for: $2"
	head -n 60 "$1"
	return 1
}

text_lacks() { [[ -e $1 ]] && ! grep -E -- "$2" "$1"; }

exits_with() {
	local expected=$1 status=0
	shift
	"$@" >out 2>err || status=$?
	((status == expected)) && return
	echo "  exit status $status, not $expected"
	head -n 20 err
	return 1
}

# check_json DESCRIPTION FILE JQ_FILTER [JQ_OPTION...]: the filter gives exactly one true.
check_json() { check "$1" json_holds "${@:2}"; }
# check_text DESCRIPTION FILE REGEX, and its opposite.
check_text() { check "$1" text_holds "${@:2}"; }
check_no_text() { check "$1" text_lacks "${@:2}"; }
# check_status DESCRIPTION STATUS COMMAND...: leaves the command's output in ./out and ./err.
check_status() { check "$1" exits_with "${@:2}"; }
