core_uses(libprotobuf-c)
find_program(PROTOC_C protoc-c REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/generated/perfetto)
file(MAKE_DIRECTORY ${generated})
add_custom_command(OUTPUT ${generated}/perfetto.pb-c.c ${generated}/perfetto.pb-c.h
  COMMAND ${PROTOC_C} --proto_path=${CMAKE_CURRENT_LIST_DIR} --c_out=${generated} perfetto.proto
  DEPENDS ${CMAKE_CURRENT_LIST_DIR}/perfetto.proto)
set_source_files_properties(${generated}/perfetto.pb-c.c PROPERTIES COMPILE_OPTIONS -w)
target_sources(core PRIVATE ${generated}/perfetto.pb-c.c)
target_include_directories(core SYSTEM PRIVATE ${generated})
