/* A rank's slab of a file, and a solution that is fetched in pieces. tests/cli solves with them. */
#include <stdlib.h>

#include "io_tests.h"

enum { N = 3000, RANKS = 4 }; /* three tiles, so that one rank gets none */

struct array {
    int rank;
    hsize_t axes[4], chunk[4];
};

/* A file with one dataset, which holds 0, 1, 2 and so on. */
static void save_counting(const char *path, const char *name, struct array array, hid_t type)
{
    const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t space = H5Screate_simple(array.rank, array.axes, NULL);
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    if (array.chunk[0])
        H5Pset_chunk(creation, array.rank, array.chunk);
    const hssize_t length = H5Sget_simple_extent_npoints(space);
    double *values = calloc(length, sizeof *values);
    for (hssize_t k = 0; k < length; k++)
        values[k] = (double)k;
    const hid_t id = H5Dcreate2(file, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    ck_assert(H5Dwrite(id, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    free(values);
    H5Dclose(id);
    H5Pclose(creation);
    H5Sclose(space);
    H5Fclose(file);
}

START_TEST(cuts_evenly_between_tiles)
{
    const int64_t sizes[] = {1, 1024, 1025, 100000, INT64_MAX}, n = sizes[_i];
    for (int ranks = 1; ranks < 200; ranks += 11) {
        ck_assert_int_eq(cgsolve_slab_start(n, 0, ranks), 0);
        ck_assert_int_eq(cgsolve_slab_start(n, ranks, ranks), n);
        for (int rank = 0; rank < ranks; rank++) {
            const int64_t end = cgsolve_slab_start(n, rank + 1, ranks);
            const int64_t rows = end - cgsolve_slab_start(n, rank, ranks);
            ck_assert(end == n || end % 1024 == 0);
            ck_assert(rows >= 0 && llabs(rows - n / ranks) < 2048);
        }
    }
}
END_TEST

static void expect_slabs_of_vectors(int64_t n, cgsolve_role role)
{
    cgsolve_file_vectors *whole, *slab;
    MUST(cgsolve_read_vectors("b.h5", n, role, &whole, &error));
    for (int rank = 0; rank < RANKS; rank++) {
        MUST(cgsolve_read_vectors_slab("b.h5", n, role, rank, RANKS, &slab, &error));
        const int64_t first = cgsolve_slab_start(whole->n, rank, RANKS);
        ck_assert(slab->is_slab && slab->n == whole->n && slab->count == whole->count);
        ck_assert(slab->rank == whole->rank && slab->interleaved == whole->interleaved);
        ck_assert_mem_eq(slab->shape, whole->shape, whole->rank * sizeof *whole->shape);
        ck_assert_int_eq(first + slab->rows, cgsolve_slab_start(whole->n, rank + 1, RANKS));
        for (int64_t v = 0; v < whole->count; v++)
            ck_assert_mem_eq(slab->values + v * slab->rows, whole->values + v * whole->n + first,
                             slab->rows * sizeof(double));
        cgsolve_file_vectors_free(slab);
    }
    cgsolve_file_vectors_free(whole);
}

static const struct array vectors[] = {
    {1, {N}},       {1, {N}, {7}},        {2, {3, N}},          {2, {3, N}, {2, 5}},
    {2, {N, 3}},    {2, {N, 1}, {9, 1}},  {3, {10, 20, 15}},    {3, {10, 20, 15}, {3, 3, 4}},
    {3, {1, 2, N}}, {4, {2, 10, 20, 15}}, {4, {10, 20, 15, 2}},
};

START_TEST(reads_a_slab_of_vectors_in_any_shape)
{
    save_counting("b.h5", "b", vectors[_i], _i % 2 ? H5T_IEEE_F32BE : H5T_IEEE_F64LE);
    expect_slabs_of_vectors(N, CGSOLVE_RIGHT_HAND_SIDE);
}
END_TEST

START_TEST(cuts_coordinates_by_their_points)
{
    const struct array points[] = {{2, {N, 3}}, {2, {2, N}}};
    save_counting("b.h5", "coordinates", points[_i], H5T_IEEE_F64LE);
    expect_slabs_of_vectors(3 * N, CGSOLVE_COORDINATES);
}
END_TEST

START_TEST(reads_a_slab_of_more_rows_than_one_process_may_hold)
{
    const int64_t n = 5000000000;
    const int ranks = 1000000;
    sketch("b.h5", "b(5000000000) =");
    cgsolve_file_vectors *b;
    MUST(cgsolve_read_vectors_slab("b.h5", n, CGSOLVE_GUESS, ranks - 1, ranks, &b, &error));
    ck_assert_int_eq(b->rows, n - cgsolve_slab_start(n, ranks - 1, ranks));
    cgsolve_file_vectors_free(b);
    MUST_FAIL(cgsolve_read_vectors_slab("b.h5", n, CGSOLVE_GUESS, 0, 2, &b, &error),
              CGSOLVE_INVALID_ARGUMENT, "from 1 to 4000000000");
}
END_TEST

/* Stored by columns, each half is large enough to be mapped. */
START_TEST(reads_the_columns_of_a_large_band)
{
    enum { COLUMNS = 300000, HEIGHT = 4 };
    const struct array forms[] = {{2, {COLUMNS, HEIGHT}}, {2, {HEIGHT, COLUMNS}}};
    save_counting("b.h5", "b", forms[_i], H5T_NATIVE_DOUBLE);
    sketch("a.h5", "ab > b.h5:/b; @uplo = 'L'");
    cgsolve_file_matrix *file;
    MUST(cgsolve_read_matrix_slab("a.h5", 1, 2, &file, &error));
    const cgsolve_matrix *a = file->matrix;
    const int64_t first = cgsolve_slab_start(COLUMNS, 1, 2);
    ck_assert(file->is_slab && a->n == COLUMNS && a->own_rows == COLUMNS - first);
    const double *values = a->values;
    ck_assert_double_eq(values[0], _i ? first : first * HEIGHT);
    ck_assert_double_eq(values[a->own_rows * HEIGHT - 1], COLUMNS * HEIGHT - 1);
    ck_assert_int_eq(a->stride, _i ? a->own_rows : HEIGHT);
    cgsolve_file_matrix_free(file);
}
END_TEST

static const char *const uncut[] = {"ok/coo.h5",     "ok/dense.h5", "ok/bsp_dcsr.h5",
                                    "ok/bsp_iso.h5", "ok/csr.npz",  "ok/symmetric.mtx"};

START_TEST(leaves_to_rank_0_what_has_no_slabs)
{
    cgsolve_file_matrix *a;
    cgsolve_file_vectors *b;
    MUST(cgsolve_read_system_slab(INPUT(uncut[_i]), INPUT("ok/b.h5"), 1, 2, &a, &b, &error));
    ck_assert(!a && !b);
    MUST(cgsolve_read_system_slab(INPUT(uncut[_i]), INPUT("ok/b.h5"), 0, 2, &a, &b, &error));
    ck_assert(!a->is_slab && b->is_slab);
    cgsolve_file_matrix_free(a);
    cgsolve_file_vectors_free(b);
}
END_TEST

START_TEST(refuses_bad_pointers_and_a_rank_that_is_not_there)
{
    cgsolve_file_matrix *a;
    sketch("a.h5", "data = 1 2 3; indices:i32 = 0 1 2; indptr:i32 = 0 9 2 3");
    MUST_FAIL(cgsolve_read_matrix_slab("a.h5", 0, 2, &a, &error), CGSOLVE_INVALID_FILE,
              "decrease at position 2");
    MUST_FAIL(cgsolve_read_matrix_slab("a.h5", 2, 2, &a, &error), CGSOLVE_INVALID_ARGUMENT,
              "no rank 2 among 2");
}
END_TEST

/* It fails once `context`, which counts the calls down, has reached 0. */
static int fetch_counting(void *context, int64_t vector, int64_t first, int64_t rows,
                          double *values)
{
    for (int64_t i = 0; i < rows; i++)
        values[i] = (double)(2 * (first + i) + vector);
    return (*(int *)context)-- == 0;
}

START_TEST(writes_a_solution_that_it_fetches_in_pieces)
{
    enum { ROWS = 70 * 90 * 100 }; /* more than a piece */
    const struct array shapes[] = {{4, {2, 70, 90, 100}}, {4, {70, 90, 100, 2}}};
    save_counting("b.h5", "b", shapes[_i], H5T_IEEE_F32LE);
    cgsolve_file_vectors *b, *x;
    MUST(cgsolve_read_vectors("b.h5", ROWS, CGSOLVE_RIGHT_HAND_SIDE, &b, &error));
    int calls = 1;
    cgsolve_solution solution = sample_solution;
    solution.n = ROWS;
    solution.x = NULL;
    solution.like = b;
    solution.fetch = fetch_counting;
    solution.context = &calls;
    MUST_FAIL(cgsolve_write_solution("x.h5", &solution, &error), CGSOLVE_CALLBACK_FAILED,
              "fetched");
    ck_assert_int_eq(files_in_scratch(), 1);

    MUST(cgsolve_write_solution("x.h5", &solution, &error));
    MUST(cgsolve_export_solution("x.npy", &solution, &error));
    for (int exported = 0; exported < 2; exported++) {
        MUST(cgsolve_read_vectors(exported ? "x.npy" : "x.h5", ROWS, CGSOLVE_GUESS, &x, &error));
        int same = 0;
        while (same < 2 * ROWS && x->values[same % 2 * ROWS + same / 2] == same)
            same++;
        ck_assert_int_eq(same, 2 * ROWS);
        cgsolve_file_vectors_free(x);
    }
    cgsolve_file_vectors_free(b);
}
END_TEST

void add_slab_tests(TCase *tests)
{
    tcase_add_loop_test(tests, cuts_evenly_between_tiles, 0, 5);
    tcase_add_loop_test(tests, reads_a_slab_of_vectors_in_any_shape, 0, COUNT(vectors));
    tcase_add_loop_test(tests, cuts_coordinates_by_their_points, 0, 2);
    tcase_add_test(tests, reads_a_slab_of_more_rows_than_one_process_may_hold);
    tcase_add_loop_test(tests, reads_the_columns_of_a_large_band, 0, 2);
    tcase_add_loop_test(tests, leaves_to_rank_0_what_has_no_slabs, 0, COUNT(uncut));
    tcase_add_test(tests, refuses_bad_pointers_and_a_rank_that_is_not_there);
    tcase_add_loop_test(tests, writes_a_solution_that_it_fetches_in_pieces, 0, 2);
}
