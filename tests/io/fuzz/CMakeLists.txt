# libFuzzer harnesses for the parsers. docs/testing.md says how to run them.
foreach(parser formats binsparse)
  add_executable(fuzz-${parser} ${parser}.c)
  target_link_libraries(fuzz-${parser} PRIVATE cgsolve_io_objects)
  target_link_options(fuzz-${parser} PRIVATE -fsanitize=fuzzer)
endforeach()
