# shellcheck shell=bash
# For the cases in tests/board/cases, on top of tests/lib.sh. BOARD names the board to boot, as
# ARCH-KERNEL.
# shellcheck source=tests/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

BOARD=${BOARD:-arm64-6.1}
BOARD_ARCH=${BOARD%-*} BOARD_KERNEL=${BOARD#*-}

need qemu-system-arm dtc cpio jq
[[ -e $SOURCE_DIR/build/$BOARD_ARCH/tests/board-load ]] || skip "run ./dev build $BOARD_ARCH first"

# boot [OPTION...] <<'END': runs the script on standard input on a board, in the scratch folder.
# The options are those of tests/board/run. The first command that fails ends the case.
# shellcheck disable=SC2120
boot() {
	local script
	script=$(cat)
	"$SOURCE_DIR/tests/board/run" --arch "$BOARD_ARCH" --kernel "$BOARD_KERNEL" --in-memory "$@" \
		"set -e; $script" || {
		echo "not ok: the script on $BOARD ended with status $?"
		exit 1
	}
}
