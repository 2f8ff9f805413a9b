/* The benchmark problems, and the conversion of any matrix for the vendor. */
#include <stdlib.h>
#include <string.h>

#include "generate/matrices.h"
#include "generate/random.h"
#include "support/main.h"
#include "verify/symmetric.h"

/* The rivals were timed on matrices that NumPy built. These are their fingerprints. */
static const struct {
    const char *name, *size;
    uint64_t fingerprint;
} known[] = {
    {"poisson2d", "1", 0xEA21AAC735C9FE56}, {"poisson2d", "37", 0xEC929F3CCD306FB0},
    {"varied2d", "2", 0xE0DA964E430DBFAE},  {"varied2d", "31", 0xCE164B0A273C0D89},
    {"jumps2d", "40", 0xE9CD19ABF9809B80},  {"poisson3d", "5", 0x9B3670313343AEBE},
    {"varied3d", "1", 0xF3CF1C7699387C75},  {"varied3d", "21", 0x7EC397F9E3C0EE58},
    {"jumps3d", "26", 0x1F372D83A9DCA8CB},  {"aniso3d", "12", 0x0A0895543FC3317A},
    {"box27", "2", 0x2161753ADE62D94E},     {"box27", "11", 0x71D1B2CD1FE0B6FF},
    {"band1", "1", 0x35C3B884CEAD6F12},     {"band1", "1025", 0xDCCB5ED414A3ACCA},
    {"band32", "32", 0x49779E9C1F092B7A},   {"band32", "301", 0x750C5A031386048E},
};

static uint64_t fingerprint(const cgsolve_matrix *csr)
{
    const int32_t *pointers = csr->pointers;
    const int32_t *columns = csr->columns;
    uint64_t sum = 0;
    for (int64_t i = 0; i < csr->n; i++)
        for (int32_t k = pointers[i]; k < pointers[i + 1]; k++) {
            uint64_t bits;
            memcpy(&bits, (const double *)csr->values + k, sizeof bits);
            sum += mix(bits ^ mix(i * csr->n + columns[k]));
        }
    return sum;
}

static uint64_t symmetric_fingerprint(const cgsolve_matrix *matrix)
{
    cgsolve_matrix csr = symmetric_csr(matrix);
    const uint64_t result = fingerprint(&csr);
    matrix_free(&csr);
    return result;
}

START_TEST(matrices_have_the_known_bits)
{
    const struct problem problem = problem_named(known[_i].name, known[_i].size);
    cgsolve_matrix csr = problem_csr(&problem);
    cgsolve_matrix diagonals = problem_matrix(&problem);
    ck_assert_uint_eq(fingerprint(&csr), known[_i].fingerprint);
    ck_assert_uint_eq(symmetric_fingerprint(&diagonals), symmetric_fingerprint(&csr));
    matrix_free(&diagonals);
    matrix_free(&csr);
}
END_TEST

START_TEST(the_right_hand_side_has_the_known_bits)
{
    const struct problem problem = problem_named("varied2d", "3");
    double *b = problem_rhs(&problem);
    ck_assert_double_eq(b[0], 0x1.e77091186d196p-1);
    ck_assert_double_eq(b[8], 0x1.879e2e2056fefp-1);
    free(b);
}
END_TEST

START_TEST(shuffling_renumbers_within_runs)
{
    const struct problem plain = problem_named("varied3d", "11");
    struct problem shuffled = problem_named("shuffled3d", "11");
    double *x = problem_rhs(&plain);
    double *shuffled_x = problem_rhs(&plain);
    int64_t moved = 0;
    for (int64_t i = 0; i < plain.n; i++) {
        ck_assert_int_eq(shuffled.original[i] / 512, i / 512);
        shuffled_x[i] = x[shuffled.original[i]];
        moved += shuffled.original[i] != i;
    }
    ck_assert_int_gt(moved, plain.n * 9 / 10);

    double *y = problem_times(&plain, x);
    double *shuffled_y = problem_times(&shuffled, shuffled_x);
    for (int64_t i = 0; i < plain.n; i++)
        ck_assert_double_eq_tol(shuffled_y[i], y[shuffled.original[i]], 1e-14);
    free(shuffled_y);
    free(y);
    free(shuffled_x);
    free(x);
    problem_free(&shuffled);
}
END_TEST

/* [4 -1; -1 2] in the layouts that the problems do not use. 9 marks what must be ignored. */
static const cgsolve_matrix layouts[] = {
    {.format = CGSOLVE_BAND,
     .triangle = CGSOLVE_UPPER,
     .diagonals = 2,
     .superdiagonals = 1,
     .values = (const double[]){9, 4, -1, 2}},
    {.format = CGSOLVE_CSC,
     .triangle = CGSOLVE_LOWER,
     .index_base = 1,
     .pointers = (const int32_t[]){1, 3, 5},
     .rows = (const int32_t[]){2, 1, 1, 2},
     .value_type = CGSOLVE_SINGLE,
     .values = (const float[]){-1, 4, 9, 2}},
    {.format = CGSOLVE_COO,
     .entries = 5,
     .index_type = CGSOLVE_INT64,
     .rows = (const int64_t[]){1, 0, 1, 0, 0},
     .columns = (const int64_t[]){1, 0, 0, 1, 0},
     .values = (const double[]){2, 3, -1, -1, 1}},
};

START_TEST(every_layout_gives_one_csr)
{
    const cgsolve_matrix expected = csr_matrix(2, (int32_t[]){0, 2, 4}, (int32_t[]){0, 1, 0, 1},
                                               (double[]){1, -0.25, -0.25, 0.5});
    cgsolve_matrix matrix = layouts[_i];
    matrix.n = 2;
    ck_assert_uint_eq(symmetric_fingerprint(&matrix), fingerprint(&expected));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, matrices_have_the_known_bits, 0, COUNT(known));
    tcase_add_test(tests, the_right_hand_side_has_the_known_bits);
    tcase_add_test(tests, shuffling_renumbers_within_runs);
    tcase_add_loop_test(tests, every_layout_gives_one_csr, 0, COUNT(layouts));
}
