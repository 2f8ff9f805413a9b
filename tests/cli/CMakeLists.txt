add_library(cgsolve_test_command STATIC command.c)
target_link_libraries(cgsolve_test_command PUBLIC cgsolve_test_main cgsolve_io_static cgsolve_static
                                                  cgsolve_hdf5 PkgConfig::CGSOLVE_TEXT)
add_dependencies(cgsolve_test_command cgsolve_cli)

cgsolve_add_test(cli SOURCES main.c outputs.c singular.c solving.c usage.c
                 LIBRARIES cgsolve_test_command DEVICES cpu cuda)

if(CGSOLVE_HAS_MPI)
  cgsolve_add_test(cli-ranks SOURCES layouts.c ranks.c LIBRARIES cgsolve_test_command
                   DEVICES cpu cuda)
  add_dependencies(test-cli-ranks cgsolve-mpi)
  set_property(TEST cli-ranks.cpu cli-ranks.cuda APPEND PROPERTY
               ENVIRONMENT MPIEXEC=${MPIEXEC_EXECUTABLE})
else()
  add_test(NAME cli-ranks.cpu COMMAND ${CMAKE_COMMAND} -E echo "skipped: there is no MPI")
  set_tests_properties(cli-ranks.cpu PROPERTIES SKIP_REGULAR_EXPRESSION skipped LABELS suite)
endif()
