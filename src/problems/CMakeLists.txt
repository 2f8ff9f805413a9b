find_package(OpenMP REQUIRED COMPONENTS C)

add_library(cgsolve_problems STATIC matrices.c problems.c require.c)
target_include_directories(cgsolve_problems PUBLIC ${PROJECT_SOURCE_DIR}/src
                                                   ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(cgsolve_problems PUBLIC OpenMP::OpenMP_C m)

if(NOT TARGET cgsolve_static)
  return()
endif()
target_link_libraries(cgsolve_problems PUBLIC cgsolve_static)

if(TARGET cgsolve_io_static)
  add_executable(cgsolve-generate generate.c)
  target_link_libraries(cgsolve-generate PRIVATE cgsolve_problems cgsolve_io_static)
endif()
