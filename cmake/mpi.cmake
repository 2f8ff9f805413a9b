# Looks for MPI, and sets CGSOLVE_HAS_MPI. MPI_C_COMPILER names the wrapper of another MPI than the
# default one.
set(CGSOLVE_HAS_MPI 0)
if(CGSOLVE_MPI)
  find_package(MPI 3.0 QUIET COMPONENTS C)
  if(MPI_C_FOUND)
    set(CGSOLVE_HAS_MPI 1)
    message(STATUS "cgsolve: found MPI ${MPI_C_VERSION}: ${MPI_C_LIBRARIES}")
  else()
    message(STATUS "cgsolve: no MPI found, so building for one process")
  endif()
endif()
