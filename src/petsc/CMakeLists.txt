add_library(cgsolve_petsc SHARED ksp.c setup.c solve.c)
target_link_libraries(cgsolve_petsc PRIVATE cgsolve_mpi PkgConfig::CGSOLVE_PETSC_LIBRARY m)
set_target_properties(cgsolve_petsc PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
