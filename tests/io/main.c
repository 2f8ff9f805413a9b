#include "io_tests.h"

static void expect_hdf5_closed(void)
{
    ck_assert_int_eq(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_DATASET | H5F_OBJ_GROUP | H5F_OBJ_ATTR),
                     0);
}

void add_tests(TCase *tests)
{
    cgsolve_io_start();
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    tcase_add_checked_fixture(tests, NULL, expect_hdf5_closed);
    add_corpus_tests(tests);
    add_layout_tests(tests);
    add_vector_tests(tests);
    add_choosing_tests(tests);
    add_matrix_market_tests(tests);
    add_large_tests(tests);
    add_result_tests(tests);
    add_no_memory_tests(tests);
    add_output_tests(tests);
}
