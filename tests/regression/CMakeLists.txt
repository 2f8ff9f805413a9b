cgsolve_add_test(regression SOURCES case.c regression.c
                 LIBRARIES cgsolve_io_static cgsolve_static PkgConfig::CGSOLVE_HDF5 DEVICES cpu cuda)
