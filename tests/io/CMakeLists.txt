cgsolve_add_test(io
  SOURCES main.c scratch.c sketch.c expect.c
          test_corpus.c test_layouts.c test_vectors.c test_choosing.c test_matrix_market.c
          test_tables.c test_archives.c test_damage.c test_large.c test_output.c test_export.c
          test_slabs.c test_result.c test_no_memory.c
  LIBRARIES cgsolve_io_static cgsolve_static cgsolve_io_dependencies)
target_link_options(test-io PRIVATE LINKER:--wrap=calloc,--wrap=realloc,--wrap=free)
target_compile_options(test-io PRIVATE -Wno-missing-field-initializers)

if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
  add_subdirectory(fuzz)
endif()
