find_package(Threads REQUIRED)

add_library(cgsolve_command OBJECT cut.c help.c inputs.c json.c main.c messages.c monitor.c
                                   options.c outputs.c plot.c progress.c report.c setup.c slabs.c
                                   solve.c)
target_include_directories(cgsolve_command PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(cgsolve_command PUBLIC cgsolve_io_static cgsolve_static
                                             PkgConfig::CGSOLVE_TEXT Threads::Threads m)

add_executable(cgsolve_cli one_rank.c)
set_target_properties(cgsolve_cli PROPERTIES OUTPUT_NAME cgsolve)
target_link_libraries(cgsolve_cli PRIVATE cgsolve_command)

if(CGSOLVE_HAS_MPI)
  add_executable(cgsolve-mpi mpi_ranks.c)
  target_link_libraries(cgsolve-mpi PRIVATE cgsolve_command cgsolve_mpi_static)
endif()
