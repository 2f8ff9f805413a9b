# The kernels and the back ends, as object libraries. Sets CGSOLVE_KERNELS to them, and
# CGSOLVE_KERNELS_LINK to what they need.
set(objects)
set(link OpenMP::OpenMP_C Threads::Threads m)
if(CGSOLVE_HAS_CUDA)
  list(APPEND link CUDA::cudart_static ${CMAKE_DL_LIBS} stdc++)
endif()

macro(add_objects name)
  cmake_parse_arguments(sources "" "" "CUDA;DEFINE" ${ARGN})
  add_library(${name} OBJECT ${sources_UNPARSED_ARGUMENTS})
  if(CGSOLVE_HAS_CUDA)
    target_sources(${name} PRIVATE ${sources_CUDA})
  endif()
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(${name} PRIVATE ${sources_DEFINE}
                             CGSOLVE_HAS_CUDA=$<BOOL:${CGSOLVE_HAS_CUDA}>)
  target_link_libraries(${name} PRIVATE ${link})
  # The same bits everywhere, whatever fast mathematics a parent project asks for.
  target_compile_options(${name} PRIVATE
    "$<$<COMPILE_LANGUAGE:C>:-fno-fast-math;-ffp-contract=off;-fno-math-errno;-fno-trapping-math>"
    "$<$<COMPILE_LANGUAGE:C>:-Wdouble-promotion;-Wno-missing-field-initializers>"
    "$<$<COMPILE_LANG_AND_ID:C,GNU>:--param=vect-epilogues-nomask=0>" # tiles are nearly all whole
    "$<$<COMPILE_LANG_AND_ID:C,Clang>:-Wno-pass-failed>" # not every loop can be vectorised
    "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false;-ftz=false;-prec-div=true;-prec-sqrt=true>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-exceptions>")
  list(APPEND objects ${name})
endmacro()

# Stamps the kernels of FEATURE/rows.h, with arithmetic of this many bits. Further arguments are
# the feature's hand-written CUDA that is compiled in the same way.
macro(add_kernels feature bits)
  add_objects(cgsolve_${feature}_f${bits} cpu/stamp.c CUDA cuda/stamp.cu ${ARGN}
              DEFINE REAL_BITS=${bits} "ROWS=<kernels/${feature}/rows.h>")
endmacro()

add_kernels(cg 64 cg/persistent.cu)
add_kernels(cg 32 cg/persistent.cu)
add_kernels(multigrid 32 multigrid/coarse_levels.cu multigrid/march_down.cu multigrid/march_up.cu
            multigrid/patches.cu multigrid/quad_sweeps.cu)
target_sources(cgsolve_multigrid_f32 PRIVATE multigrid/leaf_sums.c multigrid/line_transfers.c)
add_kernels(coarsening 32)
add_kernels(coarsening 64)
add_kernels(amg 32 amg/product.cu)
target_sources(cgsolve_amg_f32 PRIVATE amg/product.c)
add_kernels(amg 64)
add_kernels(matrix 64 matrix/intake.cu)
target_sources(cgsolve_matrix_f64 PRIVATE matrix/intake.c)
add_kernels(sorting 64)
add_kernels(known 64)
add_kernels(ranks 64)
add_kernels(callers 64)
add_kernels(sharing 64)
target_sources(cgsolve_sharing_f64 PRIVATE sharing/shared_slices.c)
add_kernels(sharing 32)
add_kernels(parts 64)
add_kernels(blas 64 blas/band_spmv.cu)
add_kernels(blas 32)
add_kernels(cholesky 64 cholesky/factor_chunks.cu cholesky/solve_chunks.cu cholesky/last_levels.cu)
target_sources(cgsolve_cholesky_f64 PRIVATE cholesky/factor_chunks.c cholesky/solve_chunks.c)
add_objects(cgsolve_runtime runtime/arena.c runtime/call.c runtime/plan.c runtime/queue.c
            runtime/step.c runtime/threads.c
            runtime/census.c runtime/move.c runtime/ranks.c runtime/route.c runtime/share.c
            cpu/backend.c cpu/pool.c cpu/tiles.c cpu/wave.c blas/sliced_spmv.c cg/scalars.c
            CUDA cuda/backend.c cuda/context.c cuda/copy.c cuda/rewrites.c cuda/run.c
            cuda/finish.cu cg/scalars.cu)

set(CGSOLVE_KERNELS ${objects} PARENT_SCOPE)
set(CGSOLVE_KERNELS_LINK ${link} PARENT_SCOPE)
