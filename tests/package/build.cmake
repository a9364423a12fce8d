if(NOT CMAKE_CROSSCOMPILING)
  add_labelled_test(package release bash ${CMAKE_CURRENT_LIST_DIR}/release.sh)
endif()
