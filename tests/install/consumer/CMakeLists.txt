# A user's project, which knows only C.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C)

if(CHECKOUT)
  include(FetchContent)
  FetchContent_Declare(cgsolve SOURCE_DIR ${CHECKOUT})
  FetchContent_MakeAvailable(cgsolve)
else()
  find_package(cgsolve 1.0 REQUIRED COMPONENTS static io_static
               OPTIONAL_COMPONENTS mpi mpi_static)
  add_executable(read read.c)
  target_link_libraries(read PRIVATE cgsolve::cgsolve_io)
  add_executable(read_static read.c)
  target_link_libraries(read_static PRIVATE cgsolve::cgsolve_io_static)
endif()

add_executable(minimal minimal.c)
target_link_libraries(minimal PRIVATE cgsolve::cgsolve)
add_executable(minimal_static minimal.c)
target_link_libraries(minimal_static PRIVATE cgsolve::cgsolve_static)

if(TARGET cgsolve::cgsolve_mpi)
  add_executable(ranks ranks.c)
  target_link_libraries(ranks PRIVATE cgsolve::cgsolve_mpi)
  add_executable(ranks_static ranks.c)
  target_link_libraries(ranks_static PRIVATE cgsolve::cgsolve_mpi_static)
endif()
