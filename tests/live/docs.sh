#!/usr/bin/env bash
# Runs the cpudwell commands in the docs' sh blocks, page by page, with stand-ins for the programs
# that they wrap. Commands that change the machine, or need another one, are not run.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
need_tracing

harmless='^(sudo )?(cpudwell|\./dev run|seq|jq|mkfifo) '
needs_more='L2_RQSTS|l2d_cache|power/energy|phone\.|atrace\.|/var/lib/'

mkdir bin
printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
printf '#!/bin/sh\nshift; exec cpudwell "$@"\n' >bin/dev
for program in make bench program prepare work; do printf '#!/bin/sh\nsleep 0.2\n' >"bin/$program"; done
chmod +x bin/*
PATH=$PWD/bin:$PATH

# A command that runs until Ctrl-C gets one.
runs() {
	local status=0
	timeout --preserve-status -s INT -k 30 "$seconds" bash -c "$1" </dev/null >log 2>&1 || status=$?
	((status == 0 || status == 130)) && return
	tail log
	return 1
}

for page in "$SOURCE_DIR"/{README.md,docs/*.md}; do
	cp -r "$SCRATCH/bin" "$SCRATCH/${page##*/}"
	cd "$SCRATCH/${page##*/}"
	cpudwell record --duration 0.4 2>/dev/null
	command=
	while IFS= read -r line; do
		command+=$line$'\n'
		if [[ $line == *\\ ]] || ! bash -n <<<"$command" 2>/dev/null; then continue; fi
		[[ $command == *' -- '* || $command == *report* || $command == *compare* ]] && seconds=120 || seconds=2
		if [[ $command =~ $harmless && ! $command =~ $needs_more ]]; then
			check "${page##*/}: ${command%%$'\n'*}" runs "$command"
		fi
		command=
	done < <(awk '/^```/ { inside = $0 == "```sh"; next } inside' "$page")
done
