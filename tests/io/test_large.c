/* What only shows in large arrays and large files. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "io_tests.h"

enum { N = 600000, ROWS = 200 }; /* just enough doubles to be mapped */

static double counting[N];

static void save_counting(hsize_t user_block, hid_t type, hid_t creation)
{
    for (int k = 0; k < N; k++)
        counting[k] = k;
    const hid_t layout = H5Pcreate(H5P_FILE_CREATE);
    H5Pset_userblock(layout, user_block);
    const hid_t file = H5Fcreate("b.h5", H5F_ACC_TRUNC, layout, H5P_DEFAULT);
    const hid_t space = H5Screate_simple(2, (hsize_t[]){ROWS, N / ROWS}, NULL);
    const hid_t b = H5Dcreate2(file, "b", type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    ck_assert(H5Dwrite(b, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, counting) >= 0);
    H5Dclose(b);
    H5Sclose(space);
    H5Fclose(file);
    H5Pclose(layout);
}

static bool is_mapped(const char *name)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    ck_assert(maps);
    bool found = false;
    for (char line[1024]; fgets(line, sizeof line, maps);)
        found = found || strstr(line, name);
    fclose(maps);
    return found;
}

static void expect_counting(const double *values)
{
    int same = 0;
    while (same < N && values[same] == same)
        same++;
    ck_assert_int_eq(same, N);
}

static void expect_vector_apart_from_its_file(void)
{
    cgsolve_file_vectors *b;
    MUST(cgsolve_read_vectors("b.h5", N, CGSOLVE_RIGHT_HAND_SIDE, &b, &error));
    ck_assert(truncate("b.h5", 0) == 0);
    expect_counting(b->values);
    cgsolve_file_vectors_free(b);
}

static void expect_band(bool mapped)
{
    sketch("link.h5", "ab > b.h5:/b; @uplo = 'L'");
    cgsolve_file_matrix *a;
    MUST(cgsolve_read_matrix("link.h5", &a, &error));
    ck_assert(is_mapped("/b.h5") == mapped);
    ck_assert(unlink("b.h5") == 0);
    expect_counting(a->matrix->values);
    cgsolve_file_matrix_free(a);
    ck_assert(!is_mapped("/b.h5"));
}

START_TEST(maps_a_matrix_where_it_can_and_a_vector_never)
{
    save_counting(0, H5T_NATIVE_DOUBLE, H5P_DEFAULT);
    expect_band(true);
    save_counting(512, H5T_NATIVE_DOUBLE, H5P_DEFAULT);
    expect_band(true);
    save_counting(0, H5T_NATIVE_DOUBLE, H5P_DEFAULT);
    expect_vector_apart_from_its_file();
    save_counting(0, H5T_IEEE_F64BE, H5P_DEFAULT);
    expect_band(false);
}
END_TEST

START_TEST(reads_many_small_chunks)
{
    const hsize_t chunks[][2] = {{1, N / ROWS}, {ROWS, 1}, {3, 7}};
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(creation, 2, chunks[_i]);
    save_counting(0, H5T_IEEE_F32BE, creation);
    H5Pclose(creation);
    expect_vector_apart_from_its_file();
}
END_TEST

START_TEST(does_not_map_past_the_end)
{
    save_counting(512, H5T_NATIVE_DOUBLE, H5P_DEFAULT);
    ck_assert(truncate("b.h5", N * sizeof(double)) == 0);
    expect_no_rhs("b.h5", N, "truncated");
}
END_TEST

static size_t pass_through(unsigned flags, size_t count, const unsigned *settings, size_t bytes,
                           size_t *capacity, void **buffer)
{
    (void)flags, (void)count, (void)settings, (void)capacity, (void)buffer;
    return bytes;
}

START_TEST(names_a_missing_filter)
{
    const H5Z_class2_t filter = {H5Z_CLASS_T_VERS, 400, 1, 1, "homemade", NULL, NULL, pass_through};
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Zregister(&filter);
    H5Pset_chunk(creation, 2, (hsize_t[]){ROWS / 4, N / ROWS});
    H5Pset_filter(creation, filter.id, H5Z_FLAG_MANDATORY, 0, NULL);
    save_counting(0, H5T_NATIVE_DOUBLE, creation);
    H5Pclose(creation);
    ck_assert(H5Zunregister(filter.id) >= 0);
    expect_no_rhs("b.h5", N, "filter 400 \\(homemade\\); set HDF5_PLUGIN_PATH");
}
END_TEST

START_TEST(refuses_what_no_memory_could_hold)
{
    sketch("a.h5", "values = 1; @binsparse = '{\"format\": \"DMAT\", \"shape\": [1e8, 1e8],"
                   "\"data_types\": {\"values\": \"iso[float64]\"}}'");
    cgsolve_file_matrix *a;
    MUST_FAIL(cgsolve_read_matrix("a.h5", &a, &error), CGSOLVE_NO_MEMORY,
              "needs 80000000000000000 bytes");
}
END_TEST

void add_large_tests(TCase *tests)
{
    tcase_add_test(tests, maps_a_matrix_where_it_can_and_a_vector_never);
    tcase_add_loop_test(tests, reads_many_small_chunks, 0, 3);
    tcase_add_test(tests, does_not_map_past_the_end);
    tcase_add_test(tests, names_a_missing_filter);
    tcase_add_test(tests, refuses_what_no_memory_could_hold);
}
