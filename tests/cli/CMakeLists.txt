find_package(HDF5 REQUIRED COMPONENTS C)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
cgsolve_add_test(cli SOURCES command.c outputs.c solving.c usage.c
                 LIBRARIES cgsolve_io_static cgsolve_static HDF5::HDF5 PkgConfig::JANSSON
                 DEVICES cpu cuda)
add_dependencies(test-cli cgsolve_cli)
