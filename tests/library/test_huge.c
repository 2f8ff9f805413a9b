/* A band with more than 2^31 stored values, on a GPU that has room for it. */
#include <stdlib.h>

#include "kernels/runtime/backend.h"
#include "systems.h"

enum { N = 1 << 26, WIDTH = 33, SKIPPED = 77 };

START_TEST(more_than_two_billion_values)
{
    const size_t bytes = N * sizeof(double);
    if ((size_t)test_device->memory_bytes < (2 * WIDTH + 16) * bytes)
        exit(SKIPPED);

    /* Diagonal d holds -1 / d, and the main one is large enough to make it definite. */
    double *values = NULL, *vector = scratch(N, sizeof *vector);
    int64_t offsets[WIDTH + 1];
    MUST(cgsolve_device_allocate(test_device, (WIDTH + 1) * bytes, (void **)&values, &error));
    for (int i = 0; i < N; i++)
        vector[i] = 1;
    const double *ones = device_copy(vector, bytes);
    for (int d = 0; d <= WIDTH; d++) {
        double *diagonal = values + (size_t)d * N;
        offsets[d] = d;
        MUST(cgsolve_device_copy(test_device, diagonal, ones, bytes, &error));
        MUST(cgsolve_axpy(test_device, CGSOLVE_DOUBLE, N, d ? -1 - 1.0 / d : 9, ones, diagonal,
                          &error));
    }

    const cgsolve_matrix a = {sizeof a, CGSOLVE_DIAGONALS,      CGSOLVE_UPPER,     N,
                              values,   .diagonals = WIDTH + 1, .offsets = offsets};
    const cgsolve_setup_options options = {sizeof options, CGSOLVE_JACOBI};
    cgsolve_solver *solver = NULL;
    cgsolve_result result = {sizeof result};
    MUST(cgsolve_solver_create(test_device, &a, &options, &solver, &error));
    cgsolve_device_free(test_device, values);
    MUST(cgsolve_solve(solver, ones, vector, NULL, &result, &error));
    cgsolve_solver_destroy(solver);
    ck_assert_int_eq(result.reason, CGSOLVE_CONVERGED);

    static const int rows[] = {0, 17, N / 2, N - 1000, N - 20, N - 1};
    for (int k = 0; k < COUNT(rows); k++) {
        double sum = 0;
        for (int j = rows[k] - WIDTH; j <= rows[k] + WIDTH; j++)
            if (j >= 0 && j < N)
                sum += (j == rows[k] ? 10 : -1.0 / abs(j - rows[k])) * vector[j];
        ck_assert_double_eq_tol(sum, 1, 1e-8 * sqrt(N));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_test(tests, more_than_two_billion_values);
}
