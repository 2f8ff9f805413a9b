pkg_check_modules(CGSOLVE_TEXT REQUIRED IMPORTED_TARGET GLOBAL jansson zlib)
pkg_check_modules(CGSOLVE_FORMATS REQUIRED IMPORTED_TARGET GLOBAL libarchive matio)

add_library(cgsolve_io_dependencies INTERFACE)
target_compile_definitions(cgsolve_io_dependencies INTERFACE H5_USE_110_API)
target_link_libraries(cgsolve_io_dependencies INTERFACE
                      cgsolve_hdf5 PkgConfig::CGSOLVE_TEXT PkgConfig::CGSOLVE_FORMATS ${CMAKE_DL_LIBS} m)

add_library(cgsolve_io_objects OBJECT
  array.c object.c slab.c task.c
  formats/archive.c formats/contents.c formats/gzip.c formats/known.c formats/mat_file.c
  formats/mat_frames.c formats/npy.c formats/petsc.c formats/stream.c
  hdf5/box.c hdf5/convert.c hdf5/dataset.c hdf5/encoding.c hdf5/load.c hdf5/node.c
  hdf5/other_files.c hdf5/outline.c hdf5/readable.c
  layouts/band.c layouts/binsparse.c layouts/dense.c layouts/julia.c layouts/lengths.c
  layouts/named_arrays.c layouts/recognise.c
  text/amgx.c text/cells.c text/entries.c text/headings.c text/hypre_ij.c text/lines.c
  text/matrix_market.c text/table.c text/table_meaning.c
  search/cut.c search/query.c search/ranking.c search/source.c search/walk.c
  read/matrix.c read/system.c read/vectors.c
  write/bytes.c write/check_output.c write/draft.c write/export.c write/pieces.c
  write/solution.c write/system.c write/writer.c)
target_include_directories(cgsolve_io_objects PUBLIC
                           ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(cgsolve_io_objects PUBLIC cgsolve_io_dependencies)

cgsolve_add_library(cgsolve_io OBJECTS cgsolve_io_objects
                    LINK ${CGSOLVE_HDF5_LINK_LIBRARIES} ${CGSOLVE_TEXT_LINK_LIBRARIES}
                         ${CGSOLVE_FORMATS_LINK_LIBRARIES} ${CMAKE_DL_LIBS} m)
