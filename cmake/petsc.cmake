# Looks for PETSc, and sets CGSOLVE_HAS_PETSC. PETSC_DIR and PETSC_ARCH name one that pkg-config
# does not know.
set(CGSOLVE_HAS_PETSC 0)
find_package(PkgConfig QUIET)
if(NOT CGSOLVE_PETSC OR NOT CGSOLVE_HAS_MPI OR NOT PKG_CONFIG_FOUND)
  return()
endif()

function(cgsolve_find_petsc)
  if(DEFINED ENV{PETSC_DIR})
    list(PREPEND CMAKE_PREFIX_PATH $ENV{PETSC_DIR}/$ENV{PETSC_ARCH})
  endif()
  pkg_check_modules(CGSOLVE_PETSC_LIBRARY QUIET IMPORTED_TARGET PETSc>=3.18)
  if(NOT CGSOLVE_PETSC_LIBRARY_FOUND)
    return()
  endif()

  # PETSc's header itself refuses another MPI than its own.
  include(CheckCSourceCompiles)
  set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C PkgConfig::CGSOLVE_PETSC_LIBRARY)
  set(CMAKE_REQUIRED_QUIET ON)
  check_c_source_compiles([[
    #include <petsc/private/kspimpl.h>
    int main(void) { return _Generic((PetscScalar)0, double: 0); }]] CGSOLVE_PETSC_SUITS)
  set(petsc "PETSc ${CGSOLVE_PETSC_LIBRARY_VERSION}")
  if(CGSOLVE_PETSC_SUITS)
    message(STATUS "cgsolve: found ${petsc}")
    set(CGSOLVE_HAS_PETSC 1 PARENT_SCOPE)
  else()
    message(STATUS "cgsolve: no plug-in for ${petsc}, which is not for real doubles and this MPI")
  endif()
endfunction()
cgsolve_find_petsc()
