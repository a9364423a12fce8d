# shellcheck shell=bash
# On top of tests/lib.sh: a shell in a terminal of the test's own.
need tmux

term() { LC_ALL=C.UTF-8 tmux -S "$SCRATCH/tmux.socket" -f /dev/null "$@"; }
cleanup() { term kill-server 2>/dev/null || true; }

# resize COLUMNS ROWS: tmux may take a moment to pass the new size on to the terminal.
resize() {
	term resize-window -x "$1" -y "$2"
	for _ in {1..600}; do
		[[ $(stty -F "$(term display-message -p '#{pane_tty}')" size) == "$2 $1" ]] && return
		sleep 0.05
	done
}

term new-session -d -x 80 -y 24 "env PS1='ready> ' LC_ALL=C.UTF-8 HISTFILE= bash --norc"
term set-option -g status off
resize 80 24

press() { term send-keys "$@"; }
type_line() {
	press -l -- "$*"
	press Enter
}

# shows REGEX: waits until the screen, which it leaves in ./screen, has a match.
shows() {
	for _ in {1..600}; do
		term capture-pane -p >screen
		LC_ALL=C.UTF-8 grep -Eq -- "$1" screen && return
		sleep 0.05
	done
	text_holds screen "$1"
}

check_screen() { check "$1" shows "$2"; }

# Until the shell has the terminal back, what is typed would go to the program.
await_shell() {
	for _ in {1..600}; do
		[[ $(term display-message -p '#{pane_current_command} #{alternate_on}') == 'bash 0' ]] && return
		sleep 0.05
	done
	return 1
}

# The terminal's modes as the program left them, which a shell might repair before its prompt.
run_then_note_modes() {
	rm -f modes.before modes.after
	type_line "clear; stty -g >modes.before; sh -c '$*; echo status \$?; stty -g >modes.after'"
}

is_restored() {
	await_shell && cmp modes.before modes.after &&
		[[ $(term display-message -p '#{cursor_flag} #{keypad_cursor_flag}') == '1 0' ]]
}
