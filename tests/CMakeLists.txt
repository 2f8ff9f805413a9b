find_package(PkgConfig REQUIRED)
pkg_check_modules(CHECK IMPORTED_TARGET check)
if(NOT CHECK_FOUND)
  message(STATUS "cgsolve: Check was not found, so the tests are not built")
  return()
endif()

add_library(cgsolve_test_main STATIC support/main.c)
target_include_directories(cgsolve_test_main PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(cgsolve_test_main PUBLIC PkgConfig::CHECK m)

# Builds test-NAME from Check suites, and runs it from the root of the checkout, once for each
# device. Without DEVICES it runs once, on the CPU.
function(cgsolve_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES;DEVICES")
  add_executable(test-${name} ${test_SOURCES})
  target_link_libraries(test-${name} PRIVATE cgsolve_test_main ${test_LIBRARIES})
  set_target_properties(test-${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  if(NOT test_DEVICES)
    set(test_DEVICES cpu)
  endif()
  foreach(device ${test_DEVICES})
    add_test(NAME ${name}.${device} COMMAND test-${name} ${device}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name}.${device} PROPERTIES SKIP_RETURN_CODE 77 LABELS suite
                         ENVIRONMENT OMP_WAIT_POLICY=passive)
  endforeach()
endfunction()

# Followed by a count of ranks and a command.
set(CGSOLVE_LAUNCH ${CMAKE_COMMAND} -E env MPIEXEC=${MPIEXEC_EXECUTABLE}
                   ${CMAKE_CURRENT_SOURCE_DIR}/mpi/launch.sh)

add_subdirectory(library)
if(CGSOLVE_HAS_MPI)
  add_subdirectory(mpi)
endif()
if(CGSOLVE_HAS_PETSC)
  add_subdirectory(petsc)
endif()
add_subdirectory(io)
add_subdirectory(tools)
add_subdirectory(cli)
add_subdirectory(regression)
add_subdirectory(compatibility)
add_subdirectory(install)
add_subdirectory(toolkits)
add_subdirectory(examples)
