/* Each building block, and a whole solve, against cuSPARSE and cuBLAS. */
#include <stdlib.h>

#include "generate/matrices.h"
#include "support/main.h"
#include "verify/cg.h"
#include "verify/check.h"
#include "verify/compare.h"

/* Sizes around one tile of a sum and past a tile of tiles, then each kind of storage. */
static const char *const problems[][2] = {
    {"band1", "1"},      {"band1", "1023"},   {"band1", "1025"},
    {"varied3d", "103"}, {"poisson3d", "37"}, {"box27", "21"},
    {"band32", "1023"},  {"band32", "20001"}, {"shuffled3d", "23"},
};

START_TEST(agrees_within_rounding)
{
    struct problem problem = problem_named(problems[_i / 2][0], problems[_i / 2][1]);
    cgsolve_matrix csr = problem_csr(&problem);
    const struct verdict verdict =
        compare_with_vendor(test_device, &csr, _i % 2 ? CGSOLVE_SINGLE : CGSOLVE_DOUBLE);
    for (int k = 0; k < COMPARISONS; k++)
        ck_assert_msg(within_bound(verdict.differences[k]), "%s, comparison %d: %g is beyond %g",
                      problem.name, k, verdict.differences[k].value, verdict.differences[k].bound);
    matrix_free(&csr);
    problem_free(&problem);
}
END_TEST

/* The benchmark's rival must be CG too, in each of its formats. */
START_TEST(the_fastest_form_follows_the_textbook)
{
    enum { ITERATIONS = 10 };
    const struct problem problem = problem_named("varied3d", "11");
    cgsolve_matrix csr = problem_csr(&problem);
    double *host_b = problem_rhs(&problem);
    double *b = upload_reals(test_device, host_b, problem.n, CGSOLVE_DOUBLE);
    struct vendor vendor = vendor_open(test_device);

    struct vendor_cg textbook = vendor_cg_create(&vendor, &csr, VENDOR_CSR, CGSOLVE_DOUBLE);
    vendor_cg_start(&textbook, b);
    ck_assert_int_eq(vendor_cg_iterate(&textbook, 0, ITERATIONS), ITERATIONS);
    struct vendor_cg fastest = vendor_cg_create(&vendor, &csr, _i, CGSOLVE_DOUBLE);
    cudaGraphExec_t graph = vendor_cg_capture(&fastest, b, ITERATIONS);
    vendor_cg_start(&fastest, b);
    CUDA(cudaGraphLaunch(graph, vendor.stream));

    double *expected = download_reals(test_device, textbook.x, problem.n, CGSOLVE_DOUBLE);
    double *x = download_reals(test_device, fastest.x, problem.n, CGSOLVE_DOUBLE);
    for (int64_t i = 0; i < problem.n; i++)
        ck_assert_double_eq_tol(x[i], expected[i], 1e-10);

    free(x);
    free(expected);
    CUDA(cudaGraphExecDestroy(graph));
    vendor_cg_destroy(&fastest);
    vendor_cg_destroy(&textbook);
    vendor_close(&vendor);
    cgsolve_device_free(test_device, b);
    free(host_b);
    matrix_free(&csr);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, agrees_within_rounding, 0, 2 * COUNT(problems));
    tcase_add_loop_test(tests, the_fastest_form_follows_the_textbook, 0, VENDOR_FORMATS);
}
