cgsolve_add_test(problems SOURCES test_problems.c LIBRARIES cgsolve_vendor)
if(CGSOLVE_HAS_CUDA)
  cgsolve_add_test(vendor SOURCES test_vendor.c LIBRARIES cgsolve_vendor DEVICES cuda)
endif()
