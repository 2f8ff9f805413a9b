cgsolve_add_test(cli SOURCES command.c outputs.c singular.c solving.c usage.c
                 LIBRARIES cgsolve_io_static cgsolve_static cgsolve_hdf5 PkgConfig::CGSOLVE_TEXT
                 DEVICES cpu cuda)
add_dependencies(test-cli cgsolve_cli)
