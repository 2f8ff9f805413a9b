# Finds HDF5, and defines the target cgsolve_hdf5. For linking the static cgsolve_io it sets
# CGSOLVE_HDF5_LINK_LIBRARIES, and for cgsolve_io.pc either CGSOLVE_HDF5_PACKAGE or
# CGSOLVE_HDF5_FLAGS.
#
# conda-forge's HDF5 1.14 has no pkg-config file, and CMake's FindHDF5 would ask its h5cc, which
# calls a compiler that may be absent. So the header and the library are also looked for directly.
set(oldest_hdf5 1.10.7)

function(cgsolve_hdf5_version result headers)
  file(STRINGS ${headers}/H5public.h defines REGEX "^#define H5_VERS_(MAJOR|MINOR|RELEASE) ")
  list(TRANSFORM defines REPLACE "^#define [A-Z5_]+ +([0-9]+).*" "\\1")
  list(JOIN defines . version)
  set(${result} ${version} PARENT_SCOPE)
endfunction()

# Sets hdf5_headers and hdf5_library from the first prefix in ARGN that has a recent enough HDF5.
# One with a pkg-config file is left to pkg-config, which knows what else it needs, such as MPI.
function(cgsolve_find_hdf5_under)
  foreach(prefix ${ARGN})
    unset(library_there)
    find_library(library_there hdf5 PATHS ${prefix}/lib ${prefix}/lib64 NO_DEFAULT_PATH NO_CACHE)
    file(GLOB package_file ${prefix}/lib*/pkgconfig/hdf5.pc)
    if(NOT library_there OR NOT EXISTS ${prefix}/include/H5public.h OR package_file)
      continue()
    endif()
    cgsolve_hdf5_version(version ${prefix}/include)
    if(version VERSION_GREATER_EQUAL oldest_hdf5)
      message(STATUS "cgsolve: found HDF5 ${version} under ${prefix}")
      set(hdf5_headers ${prefix}/include PARENT_SCOPE)
      set(hdf5_library ${library_there} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# In this order: a prefix that the user named, pkg-config, an active conda environment, the system.
cmake_path(CONVERT "$ENV{CMAKE_PREFIX_PATH}" TO_CMAKE_PATH_LIST environment_prefixes)
cgsolve_find_hdf5_under(${CMAKE_PREFIX_PATH} ${environment_prefixes})
if(NOT hdf5_library)
  pkg_search_module(CGSOLVE_HDF5 IMPORTED_TARGET hdf5-serial>=${oldest_hdf5} hdf5>=${oldest_hdf5})
endif()
if(NOT hdf5_library AND NOT CGSOLVE_HDF5_FOUND)
  cgsolve_find_hdf5_under($ENV{CONDA_PREFIX} ${CMAKE_SYSTEM_PREFIX_PATH})
endif()

add_library(cgsolve_hdf5 INTERFACE)
if(hdf5_library)
  target_include_directories(cgsolve_hdf5 SYSTEM INTERFACE ${hdf5_headers})
  target_link_libraries(cgsolve_hdf5 INTERFACE ${hdf5_library})
  set(CGSOLVE_HDF5_LINK_LIBRARIES ${hdf5_library})
  set(CGSOLVE_HDF5_FLAGS ${hdf5_library})
  cmake_path(GET hdf5_library PARENT_PATH hdf5_folder)
  if(NOT hdf5_folder IN_LIST CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES) # the loader must be told
    string(APPEND CGSOLVE_HDF5_FLAGS " -Wl,-rpath,${hdf5_folder}")
    list(APPEND CMAKE_INSTALL_RPATH ${hdf5_folder})
  endif()
elseif(CGSOLVE_HDF5_FOUND)
  target_link_libraries(cgsolve_hdf5 INTERFACE PkgConfig::CGSOLVE_HDF5)
  set(CGSOLVE_HDF5_PACKAGE ${CGSOLVE_HDF5_MODULE_NAME})
else()
  message(FATAL_ERROR "cgsolve: HDF5 ${oldest_hdf5} or later was not found. Install it, or name "
                      "its prefix in CMAKE_PREFIX_PATH. With CGSOLVE_PROGRAMS=OFF none is needed.")
endif()
