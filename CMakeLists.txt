cmake_minimum_required(VERSION 3.22)
project(cgsolve VERSION 1.0.0 LANGUAGES C)

option(CGSOLVE_CUDA "Build the CUDA back end if a toolkit is found" ON)
option(CGSOLVE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;-Wfloat-conversion;-ffp-contract=off>")
if(CGSOLVE_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Werror>"
                      "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()

include(cmake/cuda.cmake)
include(cmake/library.cmake)

add_subdirectory(src/solver)
add_subdirectory(src/io)
add_subdirectory(src/problems)
add_subdirectory(src/vendor)
add_subdirectory(src/cli)
add_subdirectory(bench)

enable_testing()
add_subdirectory(tests)
