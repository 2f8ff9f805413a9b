# cgsolve-one-of-many is built where NCCL is installed.
find_path(CGSOLVE_NCCL_INCLUDE nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
find_library(CGSOLVE_NCCL_LIBRARY nccl HINTS ${CUDAToolkit_LIBRARY_DIR})
if(NOT CGSOLVE_NCCL_INCLUDE OR NOT CGSOLVE_NCCL_LIBRARY)
  return()
endif()

add_executable(cgsolve-one-of-many loopback.c main.c)
target_include_directories(cgsolve-one-of-many SYSTEM PRIVATE ${CGSOLVE_NCCL_INCLUDE})
target_link_libraries(cgsolve-one-of-many PRIVATE cgsolve_measuring cgsolve_thread_ranks
                                                  ${CGSOLVE_NCCL_LIBRARY})
