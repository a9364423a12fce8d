# The tables in events/ become C initialisers, so that a run parses none of them.

# Appends the file's rows to `rows`. Each has `columns` fields, and `prefix` is put before them.
function(append_event_rows file columns prefix)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  string(ASCII 239 187 191 byte_order_mark)
  string(REPLACE "${byte_order_mark}" "" text "\n${text}\n")
  string(REGEX REPLACE "\n[ \t]*#[^\n]*" "" text "${text}")
  string(REGEX REPLACE "[ \t\r]*\n[ \t\r\n]*" "\n" text "${text}")

  math(EXPR bars "${columns} - 1")
  string(REPEAT "[^|\n]*[|]" ${bars} fields)
  string(REGEX REPLACE "\n${fields}[^|\n]*" "" misfits "${text}")
  if(NOT misfits STREQUAL "\n")
    message(FATAL_ERROR "${file}: a row needs ${columns} fields between bars. Look at: ${misfits}")
  endif()

  string(REGEX REPLACE "([\\\\\"])" "\\\\\\1" text "${text}")
  string(REGEX REPLACE "[ \t]*[|][ \t]*" "\", \"" text "${text}")
  string(REGEX REPLACE "\n([^\n]+)" "\n{${prefix}\"\\1\"}," text "${text}")
  set(rows "${rows}${text}" PARENT_SCOPE)
endfunction()

function(embed_event_table name columns)
  set(rows "")
  foreach(file IN LISTS ARGN)
    set(prefix "")
    if(name STREQUAL arm)
      get_filename_component(set ${file} NAME_WE)
      set(prefix "\"${set}\", ")
    endif()
    append_event_rows(${file} ${columns} "${prefix}")
  endforeach()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/events/${name}.inc CONTENT "@rows@" @ONLY)
endfunction()

file(GLOB arm_event_sets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/events/arm/*.txt)
embed_event_table(arm 3 ${arm_event_sets})
embed_event_table(cores 6 ${PROJECT_SOURCE_DIR}/events/cores.txt)
embed_event_table(generic 6 ${PROJECT_SOURCE_DIR}/events/generic.txt)
embed_event_table(metrics 5 ${PROJECT_SOURCE_DIR}/events/metrics.txt)
embed_event_table(presets 4 ${PROJECT_SOURCE_DIR}/events/presets.txt)
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/data.c PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/events)

# Relocating libpfm4's tables would double the time that a short run takes, so a dynamic build
# loads it only when a name needs it.
find_path(PFM_INCLUDE_DIR perfmon/pfmlib_perf_event.h REQUIRED)
if(CPUDWELL_STATIC)
  target_link_libraries(core PUBLIC pfm)
  target_compile_definitions(core PRIVATE PFM_IS_LINKED)
else()
  target_link_libraries(core PUBLIC ${CMAKE_DL_LIBS})
endif()
