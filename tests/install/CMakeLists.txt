foreach(route prefix fetch-content deb)
  add_test(NAME install.${route}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${route}.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(install.${route} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
set_tests_properties(install.prefix install.deb PROPERTIES RESOURCE_LOCK install_manifest)
