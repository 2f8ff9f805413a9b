# Built against the frozen headers of release 1.0, and run with today's shared libraries.
cgsolve_add_test(compatibility SOURCES compatibility.c LIBRARIES cgsolve cgsolve_io)
target_include_directories(test-compatibility BEFORE PRIVATE 1.0)
