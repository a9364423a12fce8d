set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The cpudwell authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "CPU profiler: counters, frequency, idle states and run queues")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "One run gives per-core PMU counts and, rebuilt from tracepoints, exact
frequency residency, idle residency and run-queue depth.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "trace-cmd, linux-perf, prometheus-node-exporter")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/triggers)
file(WRITE ${PROJECT_BINARY_DIR}/triggers "activate-noawait ldconfig\n")
include(CPack)

# The HTML report embeds dygraphs, whose notice travels with the program.
install(FILES /usr/share/doc/libjs-dygraphs/copyright TYPE DOC RENAME dygraphs.copyright OPTIONAL)
