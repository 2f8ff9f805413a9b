#include "io_tests.h"

/* For the leak sanitizer: HDF5 1.10 leaks when it fails to open a dataset or to close a file. */
CGSOLVE_API const char *known_leaks(void) __asm__("__lsan_default_suppressions");
const char *known_leaks(void)
{
    return "leak:libhdf5";
}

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
    add_table_tests(tests);
    add_archive_tests(tests);
    add_damage_tests(tests);
    add_slab_tests(tests);
    add_export_tests(tests);
    add_large_tests(tests);
    add_result_tests(tests);
    add_no_memory_tests(tests);
    add_output_tests(tests);
}
