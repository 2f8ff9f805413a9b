find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)

add_library(cgsolve_test_systems OBJECT formats.c models.c scratch.c solving.c)
target_link_libraries(cgsolve_test_systems PUBLIC cgsolve_test_main OpenMP::OpenMP_C Threads::Threads)
target_compile_options(cgsolve_test_systems PUBLIC -Wno-missing-field-initializers)
set(libraries cgsolve_test_systems cgsolve_internals)

foreach(name blocks cholesky honesty interface memory multigrid same_bits variants)
  cgsolve_add_test(${name} SOURCES test_${name}.c LIBRARIES ${libraries} DEVICES cpu cuda)
endforeach()
cgsolve_add_test(huge SOURCES test_huge.c LIBRARIES ${libraries} DEVICES cuda)
target_link_options(test-memory PRIVATE LINKER:--wrap=calloc)
