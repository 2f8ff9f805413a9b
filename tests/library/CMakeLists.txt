find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)

add_library(cgsolve_test_systems OBJECT amg_models.c cycles.c formats.c meshes.c models.c scratch.c
                                        solving.c)
target_include_directories(cgsolve_test_systems PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(cgsolve_test_systems PUBLIC cgsolve_test_main OpenMP::OpenMP_C Threads::Threads)
target_compile_options(cgsolve_test_systems PUBLIC -Wno-missing-field-initializers)
# The library with its internal names, for the tests that look inside.
add_library(cgsolve_internals INTERFACE)
foreach(objects ${CGSOLVE_OBJECTS})
  target_link_libraries(cgsolve_internals INTERFACE ${objects} $<TARGET_OBJECTS:${objects}>)
endforeach()

set(libraries cgsolve_test_systems cgsolve_internals)

foreach(name amg blas callbacks cholesky honesty interface known_values many memory multigrid narrow
             null_spaces observing replacing same_bits seams variants)
  cgsolve_add_test(${name} SOURCES test_${name}.c LIBRARIES ${libraries} DEVICES cpu cuda)
endforeach()
cgsolve_add_test(intake SOURCES test_intake.c LIBRARIES ${libraries} DEVICES cpu cuda)
cgsolve_add_test(ranks SOURCES test_ranks.c on_ranks.c LIBRARIES ${libraries} cgsolve_thread_ranks
                 DEVICES cpu cuda)
target_link_options(test-ranks PRIVATE LINKER:--wrap=calloc)
cgsolve_add_test(windows SOURCES test_windows.c LIBRARIES ${libraries} cgsolve_thread_ranks
                 DEVICES cpu cuda)
cgsolve_add_test(verdict SOURCES test_verdict.c LIBRARIES ${libraries})
cgsolve_add_test(waves SOURCES test_waves.c LIBRARIES ${libraries})
cgsolve_add_test(limits SOURCES test_limits.c LIBRARIES ${libraries})
target_link_options(test-limits PRIVATE LINKER:--wrap=pthread_create,--wrap=fopen)
cgsolve_add_test(huge SOURCES test_huge.c LIBRARIES ${libraries} DEVICES cuda)
target_link_options(test-memory PRIVATE LINKER:--wrap=calloc)
if(CGSOLVE_HAS_CUDA)
  cgsolve_add_test(streams SOURCES test_streams.c LIBRARIES ${libraries} CUDA::toolkit DEVICES cuda)
  cgsolve_add_test(no_pool SOURCES test_no_pool.c LIBRARIES ${libraries} CUDA::toolkit DEVICES cuda)
  target_link_options(test-no_pool PRIVATE LINKER:--wrap=cudaDeviceGetAttribute)
endif()
