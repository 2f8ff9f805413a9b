/* Right-hand sides in HDF5, beyond the corpus. */
#include "io_tests.h"

static const struct {
    const char *content;
    int count;
} spellings[] = {
    {"f(1,3,1):i16 = 1 2 3", 1},
    {"f(2,1,3) = 1 2 3 4 5 6", 2},
    {"f(1,2,3) = 1 2 3 4 5 6", 2},
    {"f(3,2,1) = 1 4 2 5 3 6", 2},
    {"f = 1 2 3; b = 'text'; mask:i16 = 1 0 1; mask@dtype = 'bool'", 1},
    {"f = 1 2 3; b = 0 1 2; b@CLASS = 'DIMENSION_SCALE'", 1},
    {"v = 1 2 3; i(3) =; i@CLASS = 'DIMENSION_SCALE'; j(3) =; j@CLASS = 'DIMENSION_SCALE'", 1},
    {"f(3,1,2):f32 = 1 4 2 5 3 6", 2},
    {"f(3,3) = 1 2 3 4 5 6 7 8 9; f@MATLAB_class = 'double'", 3},
    {"values = 1 4 7 2 5 8 3 6 9; @binsparse = '{\"format\": \"DMAT\", \"shape\": [3, 3]}'", 3},
    {"row = 0 1 2 2; col = 0 0 0 0; data = 1 2 1 2; @shape = 3 1", 1},
    {"data = 1 2 3 4 5 6; indices = 0 1 2 0 1 2; indptr = 0 3 6; @shape = 2 3", 2},
    {"data = 1 2 3; indices = 0 1 2; indptr = 0 3; @shape = 3 1", 1}, /* CSC, unmarked */
    {"f:i16 = 0 2 4; f@scale_factor = 0.5; f@add_offset = 1; f@_FillValue = -1", 1},
    {"f:i16 = -3 -2 -1; f@_Unsigned = 'true'; f@add_offset = -65532", 1},
    {"f:u16 = 65535 0 1; f@_Unsigned = 'false'; f@add_offset = 2", 1},
    {"f = 1 2 3; mask = 1 0 1; mask@MATLAB_class = 'logical'; #refs#/a = 0 0 0; b = 0.5", 1},
};

START_TEST(reads_the_same_vectors)
{
    sketch("b.h5", spellings[_i].content);
    expect_counting_rhs("b.h5", spellings[_i].count);
}
END_TEST

static const struct refusal refusals[] = {
    {"f(3,3) = 1 2 3 4 5 6 7 8 9", "ambiguous whether the first or the last axis"},
    {"f(3,2) = 1 0 2 0 3 0; f@complex = 1", "complex"},
    {"f = 1 -999 3; f@missing_value = -999", "value 1 is missing"},
    {"f = 1 -999 3; f@missing_value = -999; f@_FillValue = nan", "value 1 is missing"},
    {"f = 1 -888 3; f@missing_value = -999 -888", "value 1 is missing"},
    {"f:i16 = 1 -1 3; f@_Unsigned = 'true'; f@_FillValue = -1", "value 1 is missing"},
    {"f:f32 = 1e20 2 3; f@missing_value = 1e20", "value 0 is missing"},
    {"f:u16 = 1 2 65535; f@DIMENSION_LIST = 0", "value 2 is missing"},
    {"f:i16 = 1 2 -32767; f@DIMENSION_LIST = 0", "value 2 is missing"},
    {"f(1000000000,3) =", "only 0 were written"},
    {"f(0,3) =", "0 values"},
    {"b = 1 2; x0 = 1 2 3", "/b: the right-hand side has 2 values, but the matrix has 3 rows"},
    {"p = 1 2; q = 1 2 3 4", "no right-hand side with a length of 3, only /p .*, /q"},
    {"row = 1; col = 1; data = 1; @shape = 3 2", "count from 0 or 1"},
    {"row = 0 3; col = 0 0; data = 1 2; @shape = 3 1", "out of range"},
    {"row = 0; col = 0; data = 1; @shape = 3 1e9", "declares 1000000000 vectors"},
    {SAMPLE_CSR("A/"), "a matrix, but no right-hand side"},
    {"values = 1 2 3; @binsparse = '{\"format\": \"DVEC\", \"shape\": [3],"
     "\"data_types\": {\"values\": \"bint8\"}}'",
     "pattern"},
};

START_TEST(names_the_flaw)
{
    sketch("b.h5", refusals[_i].content);
    expect_no_rhs("b.h5", 3, refusals[_i].pattern);
}
END_TEST

START_TEST(reads_matlabs_sparse_zeros)
{
    sketch("b.h5", "b/jc:u64 = 0 0; b@MATLAB_sparse = 3");
    cgsolve_file_vectors *b;
    MUST(cgsolve_read_vectors("b.h5", 3, CGSOLVE_RIGHT_HAND_SIDE, &b, &error));
    ck_assert(b->count == 1 && b->values[0] == 0 && b->values[1] == 0 && b->values[2] == 0);
    cgsolve_file_vectors_free(b);
}
END_TEST

static const struct {
    const char *file;
    int64_t shape[2];
    int rank, interleaved;
} shapes[] = {
    {"ok/b.h5", {63}, 1, 0},
    {"ok/b_grid.h5", {7, 9}, 2, 0},
    {"ok/b_v73.mat", {1, 63}, 2, 0},
    {"ok/b_multi_nk.h5", {63, 3}, 2, 1},
    {"ok/b_multi.npy", {63, 3}, 2, 1},
    {"ok/v6.mat", {1, 63}, 2, 0},
    {"ok/b_octave.txt", {63}, 1, 0},
    {"ok/b_multi.mtx", {3, 63}, 2, 0},
    {"ok/bsp_system.h5", {3, 63}, 2, 0},
    {"ok/v73_sparse_rhs.mat", {63}, 1, 0},
};

START_TEST(tells_the_shape)
{
    cgsolve_file_vectors *b;
    MUST(cgsolve_read_vectors(INPUT(shapes[_i].file), 63, CGSOLVE_RIGHT_HAND_SIDE, &b, &error));
    ck_assert_int_eq(b->rank, shapes[_i].rank);
    ck_assert_mem_eq(b->shape, shapes[_i].shape, (size_t)b->rank * sizeof(int64_t));
    ck_assert_int_eq(b->interleaved, shapes[_i].interleaved);
    cgsolve_file_vectors_free(b);
}
END_TEST

START_TEST(refuses_bad_arguments)
{
    cgsolve_file_vectors *b;
    MUST_FAIL(cgsolve_read_vectors("b.h5", 0, CGSOLVE_GUESS, &b, &error), CGSOLVE_INVALID_ARGUMENT,
              "n is 0");
    MUST_FAIL(cgsolve_read_vectors("b.h5", 3, 7, &b, &error), CGSOLVE_INVALID_ARGUMENT, "7 is not");
    MUST_FAIL(cgsolve_read_vectors(NULL, 3, CGSOLVE_GUESS, &b, &error), CGSOLVE_INVALID_ARGUMENT,
              "name is empty");
}
END_TEST

void add_vector_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reads_the_same_vectors, 0, COUNT(spellings));
    tcase_add_loop_test(tests, names_the_flaw, 0, COUNT(refusals));
    tcase_add_test(tests, reads_matlabs_sparse_zeros);
    tcase_add_loop_test(tests, tells_the_shape, 0, COUNT(shapes));
    tcase_add_test(tests, refuses_bad_arguments);
}
