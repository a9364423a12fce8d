# libcpudwell, static and shared. Both come from one object that holds the library and the parts of
# core that it reaches, with every name but the public ones made local.
set(lib ${CMAKE_CURRENT_LIST_DIR})
set(library_needs pfm m pthread)

file(GLOB sources CONFIGURE_DEPENDS ${lib}/*.c)
# The tool loads libpfm4 on demand, which would not work in a user's static program.
add_library(library_objects OBJECT ${sources} src/catalog/pfm.c)
target_compile_definitions(library_objects PRIVATE PFM_IS_LINKED)
target_include_directories(library_objects PRIVATE src)
target_compile_options(library_objects PRIVATE ${STRICT_WARNINGS})
set_target_properties(library_objects core PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

set(library_object ${PROJECT_BINARY_DIR}/libcpudwell.o)
add_custom_command(OUTPUT ${library_object}
  COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -Wl,--gc-sections,--gc-keep-exported,--wrap=abort -o ${library_object}
          $<TARGET_OBJECTS:library_objects> $<TARGET_FILE:core>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden --strip-unneeded ${library_object}
  DEPENDS core library_objects $<TARGET_OBJECTS:library_objects>
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(cpudwell_static STATIC ${library_object})
add_library(cpudwell_shared SHARED ${library_object})
add_dependencies(cpudwell_shared cpudwell_static) # so that only one of them makes the object
foreach(kind static shared)
  target_link_libraries(cpudwell_${kind} PRIVATE ${library_needs})
  target_include_directories(cpudwell_${kind} INTERFACE
    $<BUILD_INTERFACE:${lib}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  set_target_properties(cpudwell_${kind} PROPERTIES OUTPUT_NAME cpudwell LINKER_LANGUAGE C)
endforeach()
set_target_properties(cpudwell_static PROPERTIES EXPORT_NAME static)
set_target_properties(cpudwell_shared PROPERTIES EXPORT_NAME cpudwell
  VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS ${lib}/libcpudwell.map)
# The kernel keeps a pointer into the library for each thread that has read, so it must stay loaded.
target_link_options(cpudwell_shared PRIVATE
  -Wl,--version-script=${lib}/libcpudwell.map -Wl,-z,nodelete)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(cpudwell-config-version.cmake COMPATIBILITY SameMajorVersion)
file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
list(JOIN library_needs " -l" library_needs_flags)
configure_file(${lib}/cpudwell.pc.in cpudwell.pc @ONLY)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/cpudwell)
install(TARGETS cpudwell_static cpudwell_shared EXPORT cpudwell COMPONENT library)
install(FILES ${lib}/cpudwell.h TYPE INCLUDE COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/cpudwell.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/cpudwell-config-version.cmake DESTINATION ${package_dir} COMPONENT library)
install(EXPORT cpudwell FILE cpudwell-config.cmake NAMESPACE cpudwell:: DESTINATION ${package_dir} COMPONENT library)
