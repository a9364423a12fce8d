install(FILES ${CMAKE_CURRENT_LIST_DIR}/cpudwell.bash
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME cpudwell)
# Debian's zsh looks in vendor-completions under /usr, and in site-functions elsewhere.
set(ZSH_FOLDER site-functions CACHE STRING "The folder under share/zsh for completion")
install(FILES ${CMAKE_CURRENT_LIST_DIR}/_cpudwell DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${ZSH_FOLDER})
