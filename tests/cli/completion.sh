#!/usr/bin/env bash
# Completion, typed into real shells.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
need tmux zsh

terminal() { tmux -S "$SCRATCH/tmux" "$@"; }
cleanup() { terminal kill-server 2>/dev/null || true; }

shows() {
	for _ in $(seq 300); do
		terminal capture-pane -p | grep -qE -- "$1" && return
		sleep 0.1
	done
	terminal capture-pane -p
	return 1
}

completes() {
	terminal send-keys C-u "cpudwell $1" Tab
	shows "cpudwell $2( |$)"
}

declare -A load=(
	["bash --norc"]="source $SOURCE_DIR/cmd/completion/cpudwell.bash"
	["zsh -f"]="bindkey -e; fpath+=$SOURCE_DIR/cmd/completion; autoload compinit; compinit -u -D"
)
event=$(cpudwell list --names 'page-faults' | head -n 1)
for shell in "${!load[@]}"; do
	terminal new-session -d -x 200 "HISTFILE=/dev/null $shell"
	terminal send-keys "${load[$shell]}; echo loaded\$((1 + 1))" Enter
	shows loaded2
	check "$shell: a command" completes doc doctor
	check "$shell: an option" completes 'compare --fail' 'compare --fail-above'
	check "$shell: a format" completes 'report --format perf' 'report --format perfetto'
	check "$shell: after an equals sign" completes 'stat --transport=b' 'stat --transport=bpf'
	[[ -z $event ]] ||
		check "$shell: an event in a list" completes 'stat -e cycles:u,page-f' 'stat -e cycles:u,page-faults'
	terminal kill-session
	while terminal has-session 2>/dev/null; do sleep 0.1; done
done
