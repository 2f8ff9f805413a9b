# Enables CUDA if there is a toolkit, and sets CGSOLVE_HAS_CUDA.
set(CGSOLVE_HAS_CUDA OFF)
if(CGSOLVE_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(NOT CGSOLVE_CUDA OR NOT CMAKE_CUDA_COMPILER)
  message(STATUS "cgsolve: building the CPU back end alone")
  return()
endif()

# Each architecture multiplies the build time, and `native` fails without a GPU. So: machine code
# for the GPU present, else for 9.0, and PTX for all others.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capability ERROR_QUIET)
  set(architecture 90)
  if(capability MATCHES "^([0-9]+)\\.([0-9])")
    set(architecture ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${architecture}-real 75-virtual)
endif()

enable_language(CXX)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CGSOLVE_HAS_CUDA ON)
