# Cross-compiles for a board. Give BOARD_ARCH (arm64 or armhf) and BOARD_SYSROOT, the folder that
# tests/board/sysroot prints.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES BOARD_ARCH BOARD_SYSROOT)
set(CMAKE_SYSTEM_NAME Linux)

if(BOARD_ARCH STREQUAL "arm64")
  set(CMAKE_SYSTEM_PROCESSOR aarch64)
  set(BOARD_TRIPLE aarch64-linux-gnu)
elseif(BOARD_ARCH STREQUAL "armhf")
  set(CMAKE_SYSTEM_PROCESSOR arm)
  set(BOARD_TRIPLE arm-linux-gnueabihf)
else()
  message(FATAL_ERROR "BOARD_ARCH is '${BOARD_ARCH}': choose arm64 or armhf")
endif()

set(CMAKE_C_COMPILER ${BOARD_TRIPLE}-gcc)
set(CMAKE_LIBRARY_ARCHITECTURE ${BOARD_TRIPLE})
set(CMAKE_SYSROOT ${BOARD_SYSROOT})

# A cross compiler prefers the C library that came with it, which may be newer than the sysroot's.
set(board_libraries ${BOARD_SYSROOT}/usr/lib/${BOARD_TRIPLE})
string(JOIN " " CMAKE_C_FLAGS_INIT -B${board_libraries} -isystem ${BOARD_SYSROOT}/usr/include/${BOARD_TRIPLE}
       -isystem ${BOARD_SYSROOT}/usr/include)
set(CMAKE_EXE_LINKER_FLAGS_INIT
    "-L${board_libraries} -Wl,-rpath-link,${board_libraries}:${BOARD_SYSROOT}/lib/${BOARD_TRIPLE}")
set(CMAKE_SHARED_LINKER_FLAGS_INIT ${CMAKE_EXE_LINKER_FLAGS_INIT})

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

set(ENV{PKG_CONFIG_PATH} "")
set(ENV{PKG_CONFIG_LIBDIR} ${board_libraries}/pkgconfig:${BOARD_SYSROOT}/usr/share/pkgconfig)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${BOARD_SYSROOT})
