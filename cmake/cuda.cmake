# Enables CUDA if there is a toolkit, and sets CGSOLVE_HAS_CUDA.
set(CGSOLVE_HAS_CUDA OFF)
if(CGSOLVE_CUDA AND NOT CMAKE_CUDA_COMPILER)
  set(ENV{PATH} "$ENV{PATH}:/usr/local/cuda/bin") # NVIDIA's packages leave nvcc off the path
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(NOT CGSOLVE_CUDA OR NOT CMAKE_CUDA_COMPILER)
  message(STATUS "cgsolve: building the CPU back end alone")
  return()
endif()

# Each architecture multiplies the build time, and `native` fails without a GPU. So by default:
# machine code for the GPU present, else for 9.0, and PTX for all others.
function(cgsolve_choose_architectures result)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE listing)
  string(REGEX MATCHALL "[0-9]+" known "${listing}")
  list(FILTER known INCLUDE REGEX "^(75|[89].|...)$")
  list(SORT known COMPARE NATURAL)
  if(CGSOLVE_ALL_ARCHITECTURES)
    list(FILTER known INCLUDE REGEX "^75$|0$")
    list(POP_BACK known newest) # it gets PTX too, for later GPUs
    list(TRANSFORM known APPEND -real)
    set(${result} ${known} ${newest} PARENT_SCOPE)
    return()
  endif()

  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capability ERROR_QUIET)
  set(architecture 90)
  if(capability MATCHES "^([0-9]+)\\.([0-9])")
    set(architecture ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
  endif()
  if(NOT architecture IN_LIST known)
    set(architecture 75)
  endif()
  set(${result} ${architecture}-real 75-virtual PARENT_SCOPE)
endfunction()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  cgsolve_choose_architectures(CMAKE_CUDA_ARCHITECTURES)
endif()

enable_language(CXX)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CGSOLVE_HAS_CUDA ON)
message(STATUS "cgsolve: building for CUDA architectures ${CMAKE_CUDA_ARCHITECTURES}")
