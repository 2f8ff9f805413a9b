set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set(with_plugin -dll_append $<TARGET_FILE:cgsolve_petsc> -ksp_type cgsolve -ksp_cgsolve_device cpu)

function(add_petsc_program name source)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE ..)
  target_link_libraries(${name} PRIVATE MPI::MPI_C PkgConfig::CGSOLVE_PETSC_LIBRARY m)
  add_dependencies(${name} cgsolve_petsc)
endfunction()

add_petsc_program(test-petsc test_plugin.c)
foreach(ranks 1 3)
  add_test(NAME petsc.${ranks}
           COMMAND ${CGSOLVE_LAUNCH} ${ranks} $<TARGET_FILE:test-petsc> ${with_plugin})
  set_tests_properties(petsc.${ranks} PROPERTIES LABELS suite)
endforeach()

# One of PETSc's own programs, if they are installed.
string(REGEX MATCH "^[0-9]+\\.[0-9]+" release ${CGSOLVE_PETSC_LIBRARY_VERSION})
find_file(CGSOLVE_PETSC_TUTORIAL ex2.c NO_DEFAULT_PATH
          PATHS ${CGSOLVE_PETSC_LIBRARY_PREFIX} /usr/share/petsc/${release}
          PATH_SUFFIXES share/petsc/examples/src/ksp/ksp/tutorials)
if(CGSOLVE_PETSC_TUTORIAL)
  add_petsc_program(petsc-tutorial ${CGSOLVE_PETSC_TUTORIAL})
  target_compile_options(petsc-tutorial PRIVATE -w)
  set_target_properties(petsc-tutorial PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # not ours to lint
  foreach(ranks 1 3)
    add_test(NAME petsc.tutorial.${ranks}
             COMMAND ${CGSOLVE_LAUNCH} ${ranks} $<TARGET_FILE:petsc-tutorial> ${with_plugin}
                     -m 60 -n 60 -ksp_rtol 1e-12 -ksp_cgsolve_preconditioner multigrid -ksp_view)
    set_tests_properties(petsc.tutorial.${ranks} PROPERTIES PASS_REGULAR_EXPRESSION
                         "multigrid, 60 x 60 grid.*converged.*Norm of error [0-9.]+e-1[0-9] ")
  endforeach()
endif()
