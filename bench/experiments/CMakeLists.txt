# Few users want these, and each file takes nvcc some seconds, so they are built on request.
add_executable(cgsolve-experiments EXCLUDE_FROM_ALL
               allocating.cu axpy.cu constant.cu crossover.c fusing.cu lab.c layout.cu loads.cu
               main.c sums.cu)
target_link_libraries(cgsolve-experiments PRIVATE cgsolve_measuring)
