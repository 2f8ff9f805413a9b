pkg_check_modules(CGSOLVE_TEXT REQUIRED IMPORTED_TARGET GLOBAL jansson zlib)

add_library(cgsolve_io_objects OBJECT
            task.c array.c object.c
            source.c foreign.c lines.c matrix_market.c
            dataset.c node.c layouts.c band.c binsparse.c julia.c encoding.c readable.c load.c
            walk.c wish.c choose.c
            read_matrix.c read_vectors.c read_system.c
            output.c writer.c write_solution.c)
target_include_directories(cgsolve_io_objects PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(cgsolve_io_objects PUBLIC H5_USE_110_API)
target_link_libraries(cgsolve_io_objects PUBLIC cgsolve_hdf5 PkgConfig::CGSOLVE_TEXT)

cgsolve_add_library(cgsolve_io OBJECTS cgsolve_io_objects
                    LINK ${CGSOLVE_HDF5_LINK_LIBRARIES} ${CGSOLVE_TEXT_LINK_LIBRARIES}
                         ${CMAKE_DL_LIBS} m)
