add_library(cgsolve_measuring STATIC copy.c report.c system.c timer.c)
target_include_directories(cgsolve_measuring PUBLIC .)
target_link_libraries(cgsolve_measuring PUBLIC cgsolve_vendor)

add_executable(cgsolve-bench blocks.c iteration.c main.c solution.c)
target_link_libraries(cgsolve-bench PRIVATE cgsolve_measuring)

if(CGSOLVE_HAS_CUDA)
  target_compile_definitions(cgsolve_measuring PUBLIC WITH_CUDA)
  target_sources(cgsolve-bench PRIVATE rival.c)
  add_subdirectory(experiments)
else()
  target_sources(cgsolve-bench PRIVATE no_rival.c)
endif()
