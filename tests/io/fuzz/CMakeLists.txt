# libFuzzer harnesses for the parsers. docs/input-files.md says how to run them.
foreach(parser matrix_market binsparse)
  add_executable(fuzz-${parser} ${parser}.c)
  target_include_directories(fuzz-${parser} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(fuzz-${parser} PRIVATE cgsolve_io_objects ${CMAKE_DL_LIBS} m)
  target_link_options(fuzz-${parser} PRIVATE -fsanitize=fuzzer)
endforeach()
