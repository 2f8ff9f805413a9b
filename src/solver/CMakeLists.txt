find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
add_subdirectory(../kernels ${PROJECT_BINARY_DIR}/src/kernels)

add_library(cgsolve_solver OBJECT
  api/alone.c api/blas.c api/device.c api/many.c api/names.c api/preconditioning.c api/solve.c
  api/solver.c
  matrix/callers_map.c
  matrix/canonicalise.c matrix/checks.c matrix/descriptor.c matrix/matrix_free.c matrix/one_pass.c
  matrix/operator.c matrix/scale.c matrix/sliced.c
  matrix/stored.c matrix/validate.c matrix/working_copy.c sorting/sorting.c
  ranks/diagonals.c ranks/entries.c ranks/outline.c ranks/partition.c
  ranks/renumbering.c ranks/window.c
  parts/across_ranks.c parts/null_space.c parts/parts.c parts/weak_links.c
  cg/configuration.c cg/doubts.c cg/estimates.c cg/fused.c cg/iteration.c cg/levels.c cg/mixed.c
  cg/observing.c cg/progress.c cg/restart.c cg/running.c cg/sharing.c cg/solve.c cg/verdict.c
  cg/workspace.c
  preconditioners/callback.c preconditioners/cycle.c preconditioners/jacobi.c preconditioners/table.c
  preconditioners/amg/aggregation.c preconditioners/amg/amg.c preconditioners/amg/coarsest.c
  preconditioners/amg/cut_aggregation.c preconditioners/amg/cut_galerkin.c
  preconditioners/amg/cut_nodes.c preconditioners/amg/coordinates.c
  preconditioners/amg/finest.c preconditioners/amg/galerkin.c preconditioners/amg/hierarchy.c
  preconditioners/amg/levels.c preconditioners/amg/nodes.c preconditioners/amg/units.c
  preconditioners/cholesky/cholesky.c preconditioners/cholesky/gathered.c
  preconditioners/cholesky/ordering.c
  preconditioners/multigrid/finest.c preconditioners/multigrid/grid.c
  preconditioners/multigrid/hierarchy.c preconditioners/multigrid/levels.c
  preconditioners/multigrid/mixed.c preconditioners/multigrid/multigrid.c
  preconditioners/multigrid/stencil.c preconditioners/multigrid/tail.c
  preconditioners/multigrid/coarse_slab.c preconditioners/multigrid/finest_slab.c
  preconditioners/multigrid/slab.c)
target_include_directories(cgsolve_solver PUBLIC
                           ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(cgsolve_solver PRIVATE CGSOLVE_HAS_CUDA=$<BOOL:${CGSOLVE_HAS_CUDA}>)
target_compile_options(cgsolve_solver PRIVATE -fno-fast-math -ffp-contract=off
                       -Wno-missing-field-initializers)
target_link_libraries(cgsolve_solver PRIVATE OpenMP::OpenMP_C)

cgsolve_add_library(cgsolve OBJECTS cgsolve_solver ${CGSOLVE_KERNELS} LINK ${CGSOLVE_KERNELS_LINK})
set(CGSOLVE_OBJECTS cgsolve_solver ${CGSOLVE_KERNELS} PARENT_SCOPE)
