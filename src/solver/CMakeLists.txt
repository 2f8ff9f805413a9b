find_package(OpenMP REQUIRED COMPONENTS C)
add_subdirectory(../kernels ${PROJECT_BINARY_DIR}/src/kernels)

add_library(cgsolve_solver OBJECT
  arena.c blocks.c cg.c cholesky.c descriptor.c device.c estimates.c fast.c inspect.c names.c
  preconditioner.c rounds.c rows.c sliced.c solve.c solver.c stored.c tidy.c verdict.c
  multigrid/cycle.c multigrid/grid.c multigrid/hierarchy.c)
target_include_directories(cgsolve_solver PUBLIC
                           ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(cgsolve_solver PRIVATE CGSOLVE_HAS_CUDA=$<BOOL:${CGSOLVE_HAS_CUDA}>)
target_compile_options(cgsolve_solver PRIVATE -fno-fast-math -Wno-missing-field-initializers)
target_link_libraries(cgsolve_solver PRIVATE OpenMP::OpenMP_C)

cgsolve_add_library(cgsolve OBJECTS cgsolve_solver ${CGSOLVE_KERNELS} LINK ${CGSOLVE_KERNELS_LINK})

# The same with its internal names, for the tests that look inside.
add_library(cgsolve_internals INTERFACE)
foreach(objects cgsolve_solver ${CGSOLVE_KERNELS})
  target_link_libraries(cgsolve_internals INTERFACE ${objects} $<TARGET_OBJECTS:${objects}>)
endforeach()
