add_test_program(side-by-side tests/transports/side_by_side.c)
if(CPUDWELL_STATIC)
  target_link_options(side-by-side PRIVATE -static)
endif()
