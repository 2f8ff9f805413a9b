# Finds nvcc and a host compiler that it accepts, or the reason why the toolkit cannot be used.
# CMake's own check would drop such a toolkit in silence, or stop the whole build.

set(CGSOLVE_OLDEST_CUDA 11.8) # the first that knows compute capability 9.0

# Compiles an empty kernel with the command in ARGN. COMPLAINT is empty if that works.
function(cgsolve_try_nvcc complaint)
  set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/probe.cu)
  file(WRITE ${probe} "__global__ void probe() {}\n")
  separate_arguments(flags UNIX_COMMAND "$ENV{CUDAFLAGS} ${CMAKE_CUDA_FLAGS}")
  execute_process(COMMAND ${ARGN} ${flags} -c ${probe} -o ${probe}.o
                  RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT failed)
    set(${complaint} "" PARENT_SCOPE)
  elseif(output MATCHES "(error|ERROR|fatal)[^\n]*")
    set(${complaint} "${CMAKE_MATCH_0}" PARENT_SCOPE)
  else()
    set(${complaint} "${output}(${failed})" PARENT_SCOPE)
  endif()
endfunction()

# Each nvcc rejects any gcc that is newer than itself, so an older one may have to stand in.
function(cgsolve_find_host_compiler complaint)
  set(named "${CMAKE_CUDA_HOST_COMPILER}")
  if(NOT "$ENV{CUDAHOSTCXX}" STREQUAL "")
    set(named "$ENV{CUDAHOSTCXX}")
  endif()
  if(named)
    cgsolve_try_nvcc(with_named ${ARGN} -ccbin ${named})
    set(${complaint} "${with_named}" PARENT_SCOPE)
    return()
  endif()

  cgsolve_try_nvcc(with_default ${ARGN})
  set(${complaint} "${with_default}" PARENT_SCOPE)
  if(NOT with_default)
    return()
  endif()
  foreach(version 15 14 13 12 11 10 9)
    find_program(gxx_${version} g++-${version} NO_CACHE)
    if(gxx_${version})
      cgsolve_try_nvcc(with_this ${ARGN} -ccbin ${gxx_${version}})
      if(NOT with_this)
        message(STATUS "cgsolve: nvcc rejects the default compiler, so it gets ${gxx_${version}}")
        set(CMAKE_CUDA_HOST_COMPILER ${gxx_${version}} CACHE FILEPATH "CUDA host compiler" FORCE)
        set(${complaint} "" PARENT_SCOPE)
        return()
      endif()
    endif()
  endforeach()
endfunction()

# Sets NVCC to the command that CMake would take, or to a false value.
function(cgsolve_locate_nvcc nvcc)
  if(CMAKE_CUDA_COMPILER)
    set(command ${CMAKE_CUDA_COMPILER})
  elseif(NOT "$ENV{CUDACXX}" STREQUAL "")
    separate_arguments(command UNIX_COMMAND "$ENV{CUDACXX}")
  else()
    # NVIDIA's packages leave nvcc off the path.
    find_program(cgsolve_nvcc nvcc PATHS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin NO_CACHE)
    set(command ${cgsolve_nvcc})
  endif()
  set(${nvcc} ${command} PARENT_SCOPE)
endfunction()

# Sets WHY_NOT to why NVCC, with the options in ARGN, cannot build the CUDA back end, or to "".
function(cgsolve_check_nvcc why_not nvcc)
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner ERROR_QUIET)
  set(reason "")
  if(NOT banner MATCHES "release ([0-9]+\\.[0-9]+)")
    set(reason "${nvcc} does not run, or is not nvcc")
  elseif(CMAKE_MATCH_1 VERSION_LESS CGSOLVE_OLDEST_CUDA)
    string(CONCAT reason "${nvcc} is CUDA ${CMAKE_MATCH_1}, and the GPU needs "
                  "${CGSOLVE_OLDEST_CUDA} or later. Name a newer nvcc in CMAKE_CUDA_COMPILER")
  elseif(NOT CMAKE_CUDA_COMPILER_LOADED) # else a parent project has already made it work
    cgsolve_find_host_compiler(complaint ${nvcc} ${ARGN})
    if(complaint)
      string(CONCAT reason "${nvcc} cannot compile:\n  ${complaint}\nInstall a g++ that it "
                    "supports, or name one in CMAKE_CUDA_HOST_COMPILER")
    endif()
  endif()
  set(${why_not} "${reason}" PARENT_SCOPE)
endfunction()
