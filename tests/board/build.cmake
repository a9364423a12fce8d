add_test_program(board-load ${CMAKE_CURRENT_LIST_DIR}/load.c)
add_test_program(module-requests ${CMAKE_CURRENT_LIST_DIR}/module_requests.c)

if(CMAKE_CROSSCOMPILING)
  # These run from memory, without the sysroot's libraries.
  target_link_options(board-load PRIVATE -static)
  target_link_options(module-requests PRIVATE -static)
  add_test_program(deny-perf ${PROJECT_SOURCE_DIR}/tests/tools/deny-perf.c)
  return()
endif()

foreach(arch arm64 armhf)
  add_test(NAME board/build-${arch} COMMAND ${PROJECT_SOURCE_DIR}/dev build ${arch})
  set_tests_properties(board/build-${arch} PROPERTIES LABELS board FIXTURES_SETUP ${arch} TIMEOUT 1800)
endforeach()

# A case runs once on each board that its "# boards:" line names.
file(GLOB board_cases CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/cases/*.sh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${board_cases})
foreach(case IN LISTS board_cases)
  get_filename_component(name ${case} NAME_WE)
  file(STRINGS ${case} line REGEX "^# boards:")
  string(REGEX MATCHALL "arm[^ ]+" boards "${line}")
  if(NOT boards)
    set(boards arm64-6.1)
  endif()
  foreach(board IN LISTS boards)
    string(REGEX MATCH "^[^-]+" arch ${board})
    add_test(NAME board/${name}/${board} COMMAND bash ${case})
    set_tests_properties(board/${name}/${board} PROPERTIES
      LABELS board SKIP_RETURN_CODE 77 TIMEOUT 1800 FIXTURES_REQUIRED ${arch}
      ENVIRONMENT "BOARD=${board};BUILD_DIR=${PROJECT_BINARY_DIR}")
    if(arch STREQUAL armhf) # its emulator has a thread for each CPU
      set_tests_properties(board/${name}/${board} PROPERTIES PROCESSORS 2)
    endif()
  endforeach()
endforeach()
