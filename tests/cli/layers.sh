#!/usr/bin/env bash
# Data flows one way: each layer may include only those listed for it.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

declare -A may_include=(
	[base]=""
	[model]="base"
	[host]="base model kmod"
	[catalog]="base model host"
	[perf]="base model host kmod"
	[capture]="base model host catalog perf"
	[recording]="base model"
	[import]="base model"
	[analysis]="base model"
	[report]="base model analysis"
	[render]="base model analysis report"
	[tui]="base model analysis report render"
	[lib]="base model host catalog perf kmod"
	[kmod]=""
)

cd "$SOURCE_DIR/src"
for folder in */; do
	layer=${folder%/}
	check "$layer is a known layer" test -v "may_include[$layer]"
	allowed="$layer ${may_include[$layer]:-}"
	wrong=$(grep -rnE --include='*.[ch]' '^#include "[^"]*/' "$layer" |
		grep -vE "#include \"(${allowed// /|})/" || true)
	check "$layer includes only: $allowed${wrong:+$'\n'$wrong}" test -z "$wrong"
done

wrong=$(grep -rnE --include='*.[ch]' --exclude-dir=kmod '\b(exit|perror)\(|\bstderr[,)]' . || true)
check "only cmd/ prints errors or exits${wrong:+$'\n'$wrong}" test -z "$wrong"
