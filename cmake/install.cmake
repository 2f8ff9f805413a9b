# What is installed, how other projects find it, and the .deb.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/cgsolve)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME cgsolve)

# Installs the shared and the static form of a library, its header and its pkg-config file. Any
# further arguments are the packages that its header needs.
function(cgsolve_install_library name description static_flags static_packages)
  foreach(target ${name} ${name}_static)
    install(TARGETS ${target} EXPORT ${target} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(EXPORT ${target} NAMESPACE cgsolve:: FILE ${target}Targets.cmake
            DESTINATION ${package_dir})
  endforeach()
  install(FILES include/${name}.h TYPE INCLUDE)

  # Paths are relative to the file, since the prefix may be chosen as late as `cmake --install`.
  set(pkgconfig_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  file(RELATIVE_PATH to_includes ${pkgconfig_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  list(JOIN ARGN " " public_packages)
  configure_file(cmake/library.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

set(solver_flags "-fopenmp -lm")
if(CGSOLVE_HAS_CUDA)
  get_target_property(cuda_runtime CUDA::cudart_static IMPORTED_LOCATION)
  string(APPEND solver_flags " ${cuda_runtime} -lstdc++ -ldl -lrt -pthread")
endif()
cgsolve_install_library(cgsolve "${PROJECT_DESCRIPTION}" "${solver_flags}" "")

if(CGSOLVE_HAS_MPI)
  # These work only with the MPI that they were built for, so the .deb leaves them out.
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME mpi)
  cgsolve_install_library(cgsolve_mpi "cgsolve on many MPI ranks" "-fopenmp -ldl -pthread" ""
                          cgsolve)
  install(FILES $<TARGET_FILE:cgsolve_mpi> DESTINATION cgsolve
          RENAME libcgsolve_mpi.so.${PROJECT_VERSION_MAJOR} COMPONENT python EXCLUDE_FROM_ALL)
  if(CGSOLVE_HAS_PETSC)
    install(TARGETS cgsolve_petsc)
  endif()
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME cgsolve)
endif()

if(CGSOLVE_PROGRAMS)
  # By their flags: as packages, `pkg-config --static` would ask for all that they in turn use.
  list(JOIN CGSOLVE_FORMATS_LDFLAGS " " format_libraries)
  cgsolve_install_library(cgsolve_io "Reads and writes cgsolve's files"
                          "${CGSOLVE_HDF5_FLAGS} ${format_libraries} -lm"
                          "${CGSOLVE_HDF5_PACKAGE} jansson zlib")
  install(TARGETS cgsolve_cli cgsolve-generate)
  if(CGSOLVE_HAS_MPI)
    set_property(TARGET cgsolve-mpi PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS cgsolve-mpi COMPONENT mpi)
  endif()
  install(FILES docs/cgsolve.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

# These two need cuBLAS and cuSPARSE when they run, so the .deb leaves them out.
foreach(program cgsolve-verify cgsolve-bench)
  if(TARGET ${program})
    set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${program} COMPONENT comparisons)
  endif()
endforeach()

install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES $<TARGET_FILE:cgsolve> DESTINATION cgsolve RENAME libcgsolve.so.${PROJECT_VERSION_MAJOR}
        COMPONENT python EXCLUDE_FROM_ALL)

configure_file(cmake/cgsolveConfig.cmake.in cgsolveConfig.cmake @ONLY)
write_basic_package_version_file(cgsolveConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/cgsolveConfig.cmake
              ${PROJECT_BINARY_DIR}/cgsolveConfigVersion.cmake DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} cgsolve cgsolve /)
  set(CPACK_PACKAGE_CONTACT "The cgsolve project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION math)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS hdf5-plugin-lzf)
  include(CPack)
endif()
