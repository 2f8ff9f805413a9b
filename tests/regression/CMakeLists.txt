cgsolve_add_test(regression SOURCES case.c regression.c
                 LIBRARIES cgsolve_io_static cgsolve_static cgsolve_hdf5 DEVICES cpu cuda)
