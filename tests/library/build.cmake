# Unlike other test programs, this one sees only what the library's users do.
add_executable(library-probe ${CMAKE_CURRENT_LIST_DIR}/probe.c)
target_link_libraries(library-probe PRIVATE cpudwell_static $<$<BOOL:${CPUDWELL_STATIC}>:-static>)
target_include_directories(library-probe PRIVATE tests)
set_target_properties(library-probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY tests)
