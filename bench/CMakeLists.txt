add_library(cgsolve_measuring STATIC copy.c report.c system.c timer.c)
target_include_directories(cgsolve_measuring PUBLIC .)
target_link_libraries(cgsolve_measuring PUBLIC cgsolve_vendor)

add_executable(cgsolve-bench blocks.c files.c iteration.c main.c solution.c)
target_link_libraries(cgsolve-bench PRIVATE cgsolve_measuring cgsolve_io_static)

if(CGSOLVE_HAS_CUDA)
  target_compile_definitions(cgsolve_measuring PUBLIC WITH_CUDA)
  target_sources(cgsolve-bench PRIVATE rival.c)
  add_subdirectory(experiments)
else()
  target_sources(cgsolve-bench PRIVATE no_rival.c)
endif()

# The rival on the CPU, where hypre is installed with 32-bit indices.
find_path(CGSOLVE_HYPRE_INCLUDE HYPRE_parcsr_ls.h PATH_SUFFIXES hypre)
find_library(CGSOLVE_HYPRE_LIBRARY HYPRE)
if(CGSOLVE_HYPRE_INCLUDE AND CGSOLVE_HYPRE_LIBRARY)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(MPI_C_FOUND AND CGSOLVE_HYPRE_INCLUDE AND CGSOLVE_HYPRE_LIBRARY)
  add_executable(cgsolve-boomeramg EXCLUDE_FROM_ALL boomeramg.c)
  target_include_directories(cgsolve-boomeramg SYSTEM PRIVATE ${CGSOLVE_HYPRE_INCLUDE})
  target_link_libraries(cgsolve-boomeramg PRIVATE cgsolve_problems cgsolve_io_static
                        ${CGSOLVE_HYPRE_LIBRARY} MPI::MPI_C)
endif()
