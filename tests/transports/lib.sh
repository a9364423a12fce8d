# shellcheck shell=bash
# Reads the output of side-by-side.

# hits FILE TRANSPORT KINDS: how many of those kinds it delivered while the command ran.
hits() {
	awk -v transport="$2" -v kinds="^($3)$" '$1 == transport && $2 && $3 ~ kinds { n++ }
		END { print n + 0 }' "$1"
}

# figure FILE TRANSPORT NAME
figure() { awk -v transport="$2" -v name="$3" '$1 == transport && $3 == name { print $4 }' "$1"; }

# unmatched FILE TRANSPORT KINDS: its hits from while the command ran that the other one lacks.
unmatched() {
	awk -v transport="$2" -v kinds="^($3)$" '$3 ~ kinds {
			step = $1 == transport ? $2 : -1
			$1 = $2 = ""
			excess[$0] += step
		}
		END { for (hit in excess) for (i = 0; i < excess[hit]; i++) print hit }' "$1"
}

# agree FILE TRANSPORT KINDS [ALLOWANCE]: it has such hits, and the other has them too, field for field.
agree() {
	unmatched "$1" "$2" "$3" >unmatched.txt
	echo "  $(hits "$1" "$2" "$3") hits, $(wc -l <unmatched.txt) unmatched"
	(($(hits "$1" "$2" "$3") > 0 && $(wc -l <unmatched.txt) <= ${4:-0})) && return
	sort unmatched.txt | uniq -c | sort -rn | head
	return 1
}

# broken_chains FILE: BPF's switches whose leaving thread is not the last one that entered.
broken_chains() {
	awk '$1 == "bpf" && $3 == "switch" { n += $4 in running && running[$4] != $5; running[$4] = $6 }
		END { print n + 0 }' "$1"
}

# loss_adds_up FILE ALLOWANCE: what BPF delivered and what it says it dropped is what perf saw.
loss_adds_up() {
	local kinds='switch|wakeup|new|migrate|idle|frequency|limits|fork|exec' lost delivered seen
	lost=$(figure "$1" bpf lost) delivered=$(hits "$1" bpf "$kinds") seen=$(hits "$1" perf "$kinds")
	echo "  $delivered delivered and $lost lost; perf saw $seen"
	((lost > 0 && delivered + lost >= seen - $2 && delivered + lost <= seen + $2))
}
