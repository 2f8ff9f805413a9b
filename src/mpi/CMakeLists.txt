find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)

add_library(cgsolve_mpi_objects OBJECT
            alarm.c cores.c gpu_memory.c host_memory.c nccl_library.c open.c)
target_include_directories(cgsolve_mpi_objects PUBLIC
                           ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
set(system_libraries OpenMP::OpenMP_C Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(cgsolve_mpi_objects PUBLIC MPI::MPI_C ${system_libraries})

cgsolve_add_library(cgsolve_mpi OBJECTS cgsolve_mpi_objects LINK ${system_libraries})
target_link_libraries(cgsolve_mpi PUBLIC cgsolve MPI::MPI_C)
target_link_libraries(cgsolve_mpi_static PUBLIC cgsolve_static MPI::MPI_C)

# It finds libcgsolve beside itself: in the build, under any prefix, and in the Python package.
set_target_properties(cgsolve_mpi PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON
                      BUILD_WITH_INSTALL_RPATH ON)
