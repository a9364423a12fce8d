core_uses(ncursesw)
find_program(TIC tic REQUIRED)

# ncurses takes a compiled description from $TERMINFO itself, in the hexadecimal form that tic prints.
set(description ${CMAKE_CURRENT_LIST_DIR}/spare.terminfo)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${description})
execute_process(COMMAND ${TIC} -I -0 -q -Q1 ${description} OUTPUT_VARIABLE compiled)
if(NOT compiled MATCHES "hex:[0-9A-F]+")
  message(FATAL_ERROR "${TIC} cannot compile ${description}")
endif()
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/terminal.c PROPERTIES
  COMPILE_DEFINITIONS SPARE_TERMINFO="${CMAKE_MATCH_0}")
