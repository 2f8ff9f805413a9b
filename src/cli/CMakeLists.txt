find_package(Threads REQUIRED)

add_executable(cgsolve_cli help.c inputs.c json.c main.c messages.c monitor.c options.c outputs.c
                           plot.c progress.c report.c setup.c solve.c)
set_target_properties(cgsolve_cli PROPERTIES OUTPUT_NAME cgsolve)
target_include_directories(cgsolve_cli PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(cgsolve_cli PRIVATE cgsolve_io_static cgsolve_static PkgConfig::CGSOLVE_TEXT
                                          Threads::Threads m)
