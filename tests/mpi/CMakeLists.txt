set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

function(add_mpi_test name)
  add_test(NAME ${name} COMMAND ${CGSOLVE_LAUNCH} ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS suite)
endfunction()

add_executable(test-mpi test_solving.c)
target_link_libraries(test-mpi PRIVATE cgsolve_mpi_static)
foreach(device cpu cuda)
  add_mpi_test(mpi.${device} 3 $<TARGET_FILE:test-mpi> ${device})
endforeach()

# The test links it, and so dlopen finds it. In its own folder, no other program does.
add_library(mock_nccl SHARED mock_nccl.c)
target_link_libraries(mock_nccl PRIVATE MPI::MPI_C)
set_target_properties(mock_nccl PROPERTIES OUTPUT_NAME nccl SOVERSION 2 C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/mock)

add_executable(test-transport test_transport.c)
target_link_libraries(test-transport PRIVATE cgsolve_mpi_objects mock_nccl)
target_link_options(test-transport PRIVATE LINKER:--disable-new-dtags) # before LD_LIBRARY_PATH
add_mpi_test(mpi.transport 3 $<TARGET_FILE:test-transport>)
