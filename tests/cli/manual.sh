#!/usr/bin/env bash
# Every command has its manual page, every option is in it, and every link in the docs leads somewhere.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"

for command in $(cpudwell --help | sed -En 's/^  ([a-z]+)  +.*/\1/p'); do
	check_text "cpudwell(1) names $command" "$SOURCE_DIR/docs/man/cpudwell.1.scd" "cpudwell-$command"
	cpudwell "$command" --help >help
	check_text "$command --help has examples" help '^Examples?:'
	check_no_text "and fits 80 columns" help '.{81}'
	sed -En 's/^ {2,6}(-., )?(--[a-z-]+).*/\2/p' help | grep -vE '^--(help|usage|version)$' >options
	while read -r option; do
		check "$command $option is in the manual" grep -qe "$option" "$SOURCE_DIR/docs/man/cpudwell-$command.1.scd"
	done <options
done

for page in "$SOURCE_DIR"/{README.md,docs/*.md}; do
	while read -r target; do
		check "${page##*/} links to $target" test -e "$(dirname "$page")/$target"
	done < <(grep -oE '\]\([a-zA-Z./-]+(#[a-z-]*)?\)' "$page" | sed -E 's/^..//; s/[#)].*//')
done
