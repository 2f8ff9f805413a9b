find_package(OpenMP REQUIRED COMPONENTS C)

add_library(cgsolve_mpi_objects OBJECT cores.c host_memory.c open.c)
target_include_directories(cgsolve_mpi_objects PRIVATE
                           ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(cgsolve_mpi_objects PRIVATE MPI::MPI_C OpenMP::OpenMP_C)

cgsolve_add_library(cgsolve_mpi OBJECTS cgsolve_mpi_objects LINK OpenMP::OpenMP_C ${CMAKE_DL_LIBS})
target_link_libraries(cgsolve_mpi PUBLIC cgsolve MPI::MPI_C)
target_link_libraries(cgsolve_mpi_static PUBLIC cgsolve_static MPI::MPI_C)
