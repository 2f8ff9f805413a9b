if(CGSOLVE_HAS_CUDA)
  add_library(cgsolve_vendor STATIC cg.c compare.c compare_blocks.c compare_solves.c product.c
                                    scalars.cu vendor.c)
  target_link_libraries(cgsolve_vendor PUBLIC cgsolve_problems CUDA::cublas CUDA::cusparse
                                              CUDA::cudart_static)
else()
  add_library(cgsolve_vendor STATIC no_compare.c)
  target_link_libraries(cgsolve_vendor PUBLIC cgsolve_problems)
endif()
target_sources(cgsolve_vendor PRIVATE symmetric.c)

add_executable(cgsolve-verify verify.c)
target_link_libraries(cgsolve-verify PRIVATE cgsolve_vendor cgsolve_io_static)
