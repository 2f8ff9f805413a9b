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

/* The smallest, where the balls come closest to shutting cells in, and some with odd sides. */
static const char *const two_phase_sizes[] = {"16", "17", "18", "19", "41"};

static int64_t count_reachable(const cgsolve_matrix *csr, int32_t start)
{
    const int32_t *pointers = csr->pointers, *columns = csr->columns;
    int32_t *queue = calloc(csr->n, sizeof *queue);
    bool *seen = calloc(csr->n, sizeof *seen);
    int64_t count = 0;
    queue[count++] = start;
    seen[start] = true;
    for (int64_t next = 0; next < count; next++)
        for (int32_t k = pointers[queue[next]]; k < pointers[queue[next] + 1]; k++)
            if (!seen[columns[k]]) {
                seen[columns[k]] = true;
                queue[count++] = columns[k];
            }
    free(seen);
    free(queue);
    return count;
}

START_TEST(two_phases_are_one_closed_body_of_fluid_with_a_consistent_b)
{
    const struct problem problem = problem_named("twophase3d", two_phase_sizes[_i]);
    cgsolve_matrix csr = problem_csr(&problem);
    const int32_t *pointers = csr.pointers;
    const double *values = csr.values;
    double *b = problem_rhs(&problem);
    int32_t fluid_cells = 0, fluid_cell = 0;
    double b_sum = 0;
    for (int32_t i = 0; i < problem.n; i++) {
        double row_sum = 0;
        for (int32_t k = pointers[i]; k < pointers[i + 1]; k++)
            row_sum += values[k];
        const bool solid = pointers[i + 1] - pointers[i] == 1;
        ck_assert_double_eq_tol(row_sum, solid ? 1 : 0, 1e-11);
        ck_assert(solid == (b[i] == 0));
        b_sum += b[i];
        fluid_cells += !solid;
        fluid_cell = solid ? fluid_cell : i;
    }
    ck_assert_double_eq_tol(b_sum, 0, 1e-10);
    ck_assert_int_lt(fluid_cells, problem.n * 19 / 20);
    ck_assert_int_eq(count_reachable(&csr, fluid_cell), fluid_cells);
    free(b);
    matrix_free(&csr);
}
END_TEST

START_TEST(two_phases_are_1000_apart_and_periodic_along_y)
{
    enum { NX = 19, NY = 14, NZ = 21, SEAM = NX * (NY - 1) };
    const struct problem problem = problem_named("twophase3d", "20");
    ck_assert_int_eq(problem.n, (int64_t)NX * NY * NZ);
    cgsolve_matrix a = problem_matrix(&problem);
    const int64_t offsets[] = {-NX * NY, -SEAM, -NX, -1, 0, 1, NX, SEAM, NX * NY};
    ck_assert_int_eq(a.diagonals, COUNT(offsets));
    ck_assert_mem_eq(a.offsets, offsets, sizeof offsets);

    const double *across_seam = (const double *)a.values + problem.n;
    ck_assert_double_eq(across_seam[0], -1);                     /* water, on the floor */
    ck_assert_double_eq(across_seam[NX * NY * (NZ - 1)], -1000); /* air, at the lid */

    cgsolve_matrix csr = problem_csr(&problem); /* the diagonals hold its transpose */
    ck_assert_uint_eq(symmetric_fingerprint(&a), symmetric_fingerprint(&csr));
    matrix_free(&csr);
    matrix_free(&a);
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
    tcase_add_loop_test(tests, two_phases_are_one_closed_body_of_fluid_with_a_consistent_b, 0,
                        COUNT(two_phase_sizes));
    tcase_add_test(tests, two_phases_are_1000_apart_and_periodic_along_y);
    tcase_add_loop_test(tests, every_layout_gives_one_csr, 0, COUNT(layouts));
}
