# The unit names the program by its full path, which "cmake --install --prefix" can still change.
install(CODE "
  set(CMAKE_INSTALL_FULL_BINDIR \"${CMAKE_INSTALL_BINDIR}\")
  if(NOT IS_ABSOLUTE \"${CMAKE_INSTALL_BINDIR}\")
    get_filename_component(CMAKE_INSTALL_FULL_BINDIR
      \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}\" ABSOLUTE)
  endif()
  configure_file(\"${CMAKE_CURRENT_LIST_DIR}/cpudwell-monitor.service.in\"
    \"${PROJECT_BINARY_DIR}/cpudwell-monitor.service\" @ONLY)")
install(FILES ${PROJECT_BINARY_DIR}/cpudwell-monitor.service DESTINATION lib/systemd/system)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/rules.yml DESTINATION ${CMAKE_INSTALL_DATADIR}/cpudwell
  RENAME prometheus-rules.yml)
