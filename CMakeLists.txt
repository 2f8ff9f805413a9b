cmake_minimum_required(VERSION 3.22)
project(cgsolve VERSION 1.0.0 LANGUAGES C
        DESCRIPTION "Conjugate gradients for sparse symmetric systems, on a GPU or the CPU")

option(CGSOLVE_CUDA "Build the CUDA back end if a toolkit is found" ON)
option(CGSOLVE_ALL_ARCHITECTURES "Compile for every major GPU architecture from 7.5 up" OFF)
option(CGSOLVE_MPI "Build cgsolve_mpi if MPI is found" ON)
option(CGSOLVE_PETSC "With MPI, build the plug-in if PETSc is found" ${PROJECT_IS_TOP_LEVEL})
option(CGSOLVE_PROGRAMS "Build the programs and cgsolve_io, which need HDF5"
       ${PROJECT_IS_TOP_LEVEL})
option(CGSOLVE_TESTS "With the programs, build the tests if Check is found" ${PROJECT_IS_TOP_LEVEL})
option(CGSOLVE_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
  $<$<CONFIG:>:-O3> # inside a project that names no build type
  "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;-Wfloat-conversion;-ffp-contract=off>")
if(CGSOLVE_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Werror>"
                      "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()

include(cmake/cuda.cmake)
include(cmake/mpi.cmake)
include(cmake/petsc.cmake)
include(cmake/library.cmake)

add_subdirectory(src/solver)
if(CGSOLVE_HAS_MPI)
  add_subdirectory(src/mpi)
endif()
if(CGSOLVE_HAS_PETSC)
  add_subdirectory(src/petsc)
endif()
if(CGSOLVE_PROGRAMS)
  find_package(PkgConfig REQUIRED)
  include(cmake/hdf5.cmake)
  add_subdirectory(src/io)
  add_subdirectory(src/cli)
  add_subdirectory(tools/generate)
  add_subdirectory(tools/thread_ranks)
  add_subdirectory(tools/verify)
  add_subdirectory(bench)
endif()

include(cmake/install.cmake)

if(CGSOLVE_PROGRAMS AND CGSOLVE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
