# shellcheck shell=bash
# bash completion for cpudwell. Commands, options and events come from the program itself.

_cpudwell_offer() {
	mapfile -t COMPREPLY < <(compgen -P "${3:-}" -W "$1" -- "$2")
}

# An event is the last in a list, and bash has already split the word at any colon or equals sign.
_cpudwell_offer_names() {
	local word=$1 names=$2
	local last=${word##*,} settled=${word%"${word##*[:=]}"}
	_cpudwell_offer "$names" "$last" "${word%"$last"}"
	COMPREPLY=("${COMPREPLY[@]#"$settled"}")
}

_cpudwell() {
	local program=$1 line=${COMP_LINE:0:COMP_POINT} words
	local word=${line##*[[:space:]]}
	read -ra words <<<"${line%"$word"}"
	local command=${words[1]:-} previous=${words[-1]} value=$word
	[[ $word != --*=* ]] || previous=${word%%=*} value=${word#*=}
	COMPREPLY=()

	if [[ -z $command ]]; then
		_cpudwell_offer "$("$program" --help | sed -En 's/^  ([a-z]+)  +.*/\1/p') --help --version" "$word"
		return
	fi
	if [[ " ${words[*]} " == *" -- "* ]]; then
		[[ $previous != -- ]] || mapfile -t COMPREPLY < <(compgen -c -- "$word")
		return
	fi
	local help
	help=$(ARGP_HELP_FMT=rmargin=1000 "$program" "$command" --help 2>/dev/null)
	case $previous in
	-e | --event) _cpudwell_offer_names "$value" "$("$program" list --names 2>/dev/null)" ;;
	-M | --metrics) _cpudwell_offer_names "$value" "cache branch tlb stalls" ;;
	--transport) _cpudwell_offer "auto bpf perf" "$value" ;;
	--format) _cpudwell_offer "$(sed -n '/--format=/{s/.*One of //; s/,//g; p}' <<<"$help")" "$value" ;;
	*) [[ $word != -* ]] || _cpudwell_offer "$(sed -En 's/^ {2,6}(-., )?(--[a-z-]+).*/\2/p' <<<"$help")" "$word" ;;
	esac
}

complete -o default -F _cpudwell cpudwell
