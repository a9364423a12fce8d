#!/usr/bin/env bash
# libcpudwell as its users get it: installed, with the manual's example, from C and C++.
# shellcheck source=tests/lib.sh
source "$(dirname "$0")/../lib.sh"
need cc c++ cmake pkg-config nm
! grep -q '^CPUDWELL_SANITIZE:BOOL=ON' "$BUILD_DIR/CMakeCache.txt" || skip "the library is instrumented"

cmake --install "$BUILD_DIR" --component library --prefix "$PWD/usr" >/dev/null
lib=$(dirname "$(find "$PWD/usr" -name libcpudwell.a)")
export PKG_CONFIG_PATH=$lib/pkgconfig LD_LIBRARY_PATH=$lib

nm -g --defined-only -j "$lib/libcpudwell.a" >static_names
nm -D --defined-only -j "$lib/libcpudwell.so" | grep -v '^CPUDWELL_' >shared_names
nm -u -j "$lib/libcpudwell.a" >used_names
grep -o '\bcpudwell_[a-z_]*(' usr/include/cpudwell.h | tr -d '(' | sort -u >declared_names
check "the archive defines what the header declares, and no more" diff declared_names static_names
check "so does the shared library, with versions" diff <(sed 's/$/@@CPUDWELL_0.1/' declared_names) shared_names
check_no_text "it cannot print, exit or handle a signal" used_names \
	'^(_*(abort|exit|assert_fail|v?printf(_chk)?)|stdout|stderr|puts|perror|v?(err|warn)x?|signal|sigaction|raise|setenv)$'

# shellcheck disable=SC2016
sed -n '/^```c$/,/^```$/{/```/!p}' "$SOURCE_DIR/docs/library.md" | tee example.cpp >example.c
read -ra shared <<<"$(pkg-config --cflags --libs cpudwell)"
read -ra static <<<"$(pkg-config --static --cflags --libs cpudwell)"
strict=(-Wall -Wextra -Wpedantic -Werror)
check "the example builds as C" cc -std=c99 "${strict[@]}" -o c example.c "${shared[@]}"
check "as C++" c++ -std=c++11 "${strict[@]}" -o c++ example.cpp "${shared[@]}"
check "statically" cc -static -o static example.c "${static[@]}"
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.18)
project(example C)
find_package(cpudwell 0.1 REQUIRED)
add_executable(shared example.c)
target_link_libraries(shared cpudwell::cpudwell)
add_executable(static example.c)
target_link_libraries(static cpudwell::static)
END
check_status "CMake finds the package" 0 cmake -B cmake -DCMAKE_PREFIX_PATH="$PWD/usr"
check_status "and builds with it" 0 cmake --build cmake

check_status "a misspelt event is refused" 1 ./c page-fults
check_text "with the nearest name" err 'page-faults'
check_status "so is an empty list" 1 ./c ''
check_text "with an example" err 'cycles,instructions'

# Each of the opening's allocations fails in turn.
cat >starve.c <<'END'
#include <cpudwell.h>
#include <errno.h>
#include <stdlib.h>
static long left;
void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size) { return left-- == 0 ? NULL : __real_calloc(count, size); }
int main(void)
{
	long turn = 0;
	do
		left = turn++, cpudwell_close(cpudwell_open("task-clock:u", 0, NULL, 0));
	while (left < 0);
	left = 1;
	return turn < 3 || cpudwell_open("task-clock:u", 0, NULL, 0) || errno != ENOMEM;
}
END
cc -o starve starve.c -Iusr/include -Wl,--wrap=calloc -Wl,-Bstatic -lcpudwell -Wl,-Bdynamic -Wl,--as-needed "${static[@]}"
check_status "running out of memory is an error, not the end" 0 ./starve

if ! ./c task-clock:u >out 2>err; then
	check_text "where perf is closed to this user, the example says why" err 'cannot count task-clock:u: .+'
	exit
fi
for program in c c++ static cmake/shared cmake/static; do
	check_status "$program runs" 0 "./$program" task-clock:u
	check_text "and counts" out '^[1-9][0-9]* task-clock:u \(reading cost [0-9]+\)$'
done
library-probe page-faults:u touch=300 thread fork >faults
check_json "touching 300 pages makes 300 faults" faults '.steps[0].counts[0] | . >= 300 and . < 305'
check_json "a handle is of no use to another thread or a child" faults '[.steps[1:][].status] == ["misused", "misused"]'
check_status "seventeen events are too many" 1 ./c "$(printf 'task-clock:u,%.0s' {1..16})task-clock:u"
check_text "and the limit is named" err 'at most 16'
