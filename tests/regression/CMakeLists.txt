find_package(HDF5 REQUIRED COMPONENTS C)
cgsolve_add_test(regression SOURCES case.c regression.c
                 LIBRARIES cgsolve_io_static cgsolve_static HDF5::HDF5 DEVICES cpu cuda)
