# The back ends, as object libraries. Sets CGSOLVE_KERNELS to them, and CGSOLVE_KERNELS_LINK to
# what they need.
set(objects)
set(link OpenMP::OpenMP_C m)

function(add_kernels name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${name} PRIVATE ${link})
  # The same bits everywhere: no contraction into fma but where the source says so.
  target_compile_options(${name} PRIVATE
    "$<$<COMPILE_LANGUAGE:C>:-ffp-contract=off;-fno-fast-math;-fno-math-errno;-fno-trapping-math>"
    "$<$<COMPILE_LANGUAGE:C>:-Wdouble-promotion>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false;-Xcompiler=-fno-exceptions>")
  set(objects ${objects} ${name} PARENT_SCOPE)
endfunction()

set(once queue.c cpu/backend.c)
set(each_precision cpu/loops.c)
set(single_only)
if(CGSOLVE_HAS_CUDA)
  find_package(Threads REQUIRED)
  list(APPEND link CUDA::cudart_static Threads::Threads stdc++)
  list(APPEND once cuda/backend.c cuda/copy.c cuda/loops.c cuda/finish.cu cuda/windows.cu)
  list(APPEND each_precision cuda/rows.cu cuda/resident.cu)
  list(APPEND single_only cuda/chain.cu)
endif()

add_kernels(cgsolve_kernels ${once})
add_kernels(cgsolve_kernels_double ${each_precision})
add_kernels(cgsolve_kernels_single ${each_precision} ${single_only})
target_compile_definitions(cgsolve_kernels_double PRIVATE SINGLE=0)
target_compile_definitions(cgsolve_kernels_single PRIVATE SINGLE=1)

set(CGSOLVE_KERNELS ${objects} PARENT_SCOPE)
set(CGSOLVE_KERNELS_LINK ${link} PARENT_SCOPE)
