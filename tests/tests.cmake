# Tests are found by their place and name. Each has its folder's name as its label.

# A program that tests run, in build/tests, which is on their PATH.
function(add_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE core)
  target_include_directories(${name} PRIVATE tests)
  target_compile_definitions(${name} PRIVATE TEST_DIR="${PROJECT_SOURCE_DIR}/tests")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
endfunction()

function(add_labelled_test label name)
  add_test(NAME ${label}/${name} COMMAND ${ARGN})
  set_tests_properties(${label}/${name} PROPERTIES
    LABELS ${label} SKIP_RETURN_CODE 77 TIMEOUT 600 ENVIRONMENT BUILD_DIR=${PROJECT_BINARY_DIR})
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  file(GLOB sources CONFIGURE_DEPENDS tests/support/*.c)
  add_library(support STATIC ${sources})
  target_link_libraries(support PUBLIC core)

  file(GLOB sources CONFIGURE_DEPENDS tests/unit/test_*.c)
  foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_test_program(${name} ${source})
    target_link_libraries(${name} PRIVATE support cmocka)
    string(REPLACE test_ "" subject ${name})
    add_labelled_test(unit ${subject} ${name})
  endforeach()

  file(GLOB sources CONFIGURE_DEPENDS tests/tools/*.c)
  foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_test_program(${name} ${source})
    target_link_libraries(${name} PRIVATE support)
  endforeach()

  # Tests know how many pages this one touches, and a sanitizer would touch more.
  target_compile_options(touch_pages PRIVATE -fno-sanitize=all)
  target_link_options(touch_pages PRIVATE -fno-sanitize=all)

  foreach(label cli live)
    file(GLOB scripts CONFIGURE_DEPENDS tests/${label}/*.sh)
    foreach(script IN LISTS scripts)
      get_filename_component(name ${script} NAME_WE)
      add_labelled_test(${label} ${name} bash ${script})
    endforeach()
  endforeach()
endif()

if(CPUDWELL_FUZZ)
  file(GLOB sources CONFIGURE_DEPENDS tests/fuzz/fuzz_*.c)
  foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_test_program(${name} ${source})
    target_link_libraries(${name} PRIVATE support -fsanitize=fuzzer)
    target_compile_options(${name} PRIVATE -Wno-missing-prototypes)
    string(REPLACE fuzz_ "" subject ${name})
    add_labelled_test(fuzz ${subject} bash ${PROJECT_SOURCE_DIR}/tests/fuzz/run ${subject})
  endforeach()
endif()

file(GLOB parts CONFIGURE_DEPENDS tests/*/build.cmake)
foreach(part IN LISTS parts)
  include(${part})
endforeach()
