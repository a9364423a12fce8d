# The HTML report's page, with the packaged dygraphs, as two arrays: before and after the data.
find_file(DYGRAPHS_SCRIPT dygraph.min.js REQUIRED NO_CMAKE_FIND_ROOT_PATH
  PATHS /usr/share/javascript/dygraphs /usr/local/share/javascript/dygraphs
  DOC "dygraph.min.js, of dygraphs 2.2 or later")

set(page ${PROJECT_SOURCE_DIR}/src/render/html)
set(generated ${PROJECT_BINARY_DIR}/generated/html)
file(GLOB page_sources CONFIGURE_DEPENDS ${page}/*)
add_custom_command(OUTPUT ${generated}/html_page.h
  COMMAND ${CMAKE_COMMAND} -DDYGRAPHS=${DYGRAPHS_SCRIPT} -DOUTPUT=${generated}/html_page.h
          -P ${page}/embed.cmake
  DEPENDS ${page_sources} ${DYGRAPHS_SCRIPT} VERBATIM)
target_sources(core PRIVATE ${generated}/html_page.h)
target_include_directories(core SYSTEM PRIVATE ${generated})
