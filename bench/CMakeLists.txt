add_library(cgsolve_measuring STATIC blocks.c copy.c files.c iteration.c many.c report.c
                                     solution.c standard.c system.c timer.c)
target_include_directories(cgsolve_measuring PUBLIC .)
target_link_libraries(cgsolve_measuring PUBLIC cgsolve_vendor cgsolve_io_static)

add_executable(cgsolve-bench main.c)
target_link_libraries(cgsolve-bench PRIVATE cgsolve_measuring)

if(CGSOLVE_HAS_CUDA)
  target_compile_definitions(cgsolve_measuring PUBLIC WITH_CUDA)
  target_sources(cgsolve_measuring PRIVATE rival.c)
  add_subdirectory(experiments)
  add_subdirectory(ranks)
else()
  target_sources(cgsolve_measuring PRIVATE no_rival.c)
endif()

add_subdirectory(hypre)
