if(NOT CMAKE_CROSSCOMPILING)
  add_test_program(bench-time tests/bench/time.c)
  add_test_program(bench-load tests/bench/load.c)
endif()
