foreach(route prefix fetch-content deb)
  add_test(NAME install.${route}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${route}.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(install.${route} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
if(CGSOLVE_HAS_MPI)
  set_tests_properties(install.prefix PROPERTIES
                       ENVIRONMENT "MPICC=${MPI_C_COMPILER};MPIEXEC=${MPIEXEC_EXECUTABLE}")
endif()
set_tests_properties(install.prefix install.deb PROPERTIES RESOURCE_LOCK install_manifest)
