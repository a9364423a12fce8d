add_test_program(side-by-side tests/transports/side_by_side.c)
