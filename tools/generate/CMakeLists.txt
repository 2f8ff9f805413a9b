find_package(OpenMP REQUIRED COMPONENTS C)

add_library(cgsolve_problems STATIC matrices.c problems.c require.c two_phase.c)
target_include_directories(cgsolve_problems PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(cgsolve_problems PUBLIC cgsolve_static OpenMP::OpenMP_C m)

add_executable(cgsolve-generate generate.c)
target_link_libraries(cgsolve-generate PRIVATE cgsolve_problems cgsolve_io_static)
