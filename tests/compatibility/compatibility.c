/* A program written for release 1.0. It must pass unchanged for as long as the soname is 1. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cgsolve_io.h"
#include "support/main.h"

/* A struct with a fence behind it, which shows if the library writes a later, longer form. */
#define FENCED(type)    \
    struct {            \
        type it;        \
        uint64_t fence; \
    }

enum { N = 4, FENCE = 0x5afe5afe };

static const int64_t offsets[] = {-1, 0, 1};
static const double diagonals[3][N] = {{-1, -1, -1, 0}, {2, 2, 2, 2}, {0, -1, -1, -1}};
static const cgsolve_matrix matrix = {.size = sizeof matrix,
                                      .format = CGSOLVE_DIAGONALS,
                                      .n = N,
                                      .diagonals = 3,
                                      .offsets = offsets,
                                      .values = diagonals};
static const double b[N] = {0, 0, 0, 5}, exact[N] = {1, 2, 3, 4};

static int keep_last_norm(void *context, const cgsolve_progress *progress)
{
    *(double *)context = progress->residual_norms[progress->count - 1];
    return 0;
}

START_TEST(describes_a_device)
{
    const cgsolve_device_options options = {.size = sizeof options, .threads = 1};
    cgsolve_device *device;
    MUST(cgsolve_device_open("cpu", &options, &device, &error));
    FENCED(cgsolve_device_info) info = {{.size = sizeof info.it}, FENCE};
    cgsolve_device_describe(device, &info.it);
    ck_assert_str_eq(info.it.name, "cpu");
    ck_assert(info.it.gpu == -1 && info.fence == FENCE);
    cgsolve_device_close(device);
    ck_assert_int_eq(cgsolve_device_open("abacus", NULL, &device, NULL), CGSOLVE_INVALID_ARGUMENT);
    ck_assert_int_eq(strncmp(cgsolve_version(), "1.", 2), 0);
}
END_TEST

START_TEST(solves)
{
    const cgsolve_setup_options setup = {.size = sizeof setup, .preconditioner = CGSOLVE_JACOBI};
    cgsolve_solver *solver;
    MUST(cgsolve_solver_create(test_device, &matrix, &setup, &solver, &error));
    MUST(cgsolve_solver_update(solver, &matrix, 1, &error));
    FENCED(cgsolve_solver_info) info = {{.size = sizeof info.it}, FENCE};
    cgsolve_solver_describe(solver, &info.it);
    ck_assert(info.it.nonzeros == 10 && info.it.preconditioner == CGSOLVE_JACOBI);

    double x[N], last_norm = -1;
    FENCED(cgsolve_solve_options) options = {{.size = sizeof options.it}, FENCE};
    cgsolve_solve_options_init(&options.it, sizeof options.it);
    ck_assert_double_eq(options.it.rtol, 1e-8);
    options.it.monitor = keep_last_norm;
    options.it.context = &last_norm;
    FENCED(cgsolve_result) result = {{.size = sizeof result.it}, FENCE};
    MUST(cgsolve_solve(solver, b, x, &options.it, &result.it, &error));
    ck_assert_str_eq(cgsolve_reason_name(result.it.reason), "converged");
    ck_assert(result.it.iterations == N && result.it.residual_norm == last_norm);
    for (int i = 0; i < N; i++)
        ck_assert_double_eq_tol(x[i], exact[i], 1e-12);

    FENCED(cgsolve_estimates) estimates = {{.size = sizeof estimates.it}, FENCE};
    cgsolve_solver_estimate(solver, &estimates.it);
    ck_assert_double_eq_tol(estimates.it.condition, 9.47, 0.1);
    ck_assert(info.fence == FENCE && options.fence == FENCE && result.fence == FENCE &&
              estimates.fence == FENCE);
    cgsolve_solver_destroy(solver);
}
END_TEST

START_TEST(offers_building_blocks)
{
    cgsolve_operator *a;
    MUST(cgsolve_operator_create(test_device, &matrix, CGSOLVE_DOUBLE, &a, &error));
    void *y;
    MUST(cgsolve_device_allocate(test_device, sizeof b, &y, &error));
    double dot, sum;
    MUST(cgsolve_spmv(a, exact, y, &error));
    MUST(cgsolve_axpy(test_device, CGSOLVE_DOUBLE, N, 2, exact, y, &error));
    MUST(cgsolve_dot(test_device, CGSOLVE_DOUBLE, N, exact, y, &dot, &error));
    MUST(cgsolve_sum(test_device, CGSOLVE_DOUBLE, N, y, &sum, &error));
    ck_assert(dot == 80 && sum == 25);
    cgsolve_device_free(test_device, y);
    cgsolve_operator_destroy(a);
}
END_TEST

START_TEST(writes_and_reads_files)
{
    char path[] = "/tmp/cgsolve-XXXXXX";
    close(mkstemp(path));
    cgsolve_io_start();

    cgsolve_file_matrix *file;
    MUST(cgsolve_write_diagonals(path, &matrix, &error));
    MUST(cgsolve_read_matrix(path, &file, &error));
    ck_assert(file->matrix->n == N && strstr(file->name, path));
    cgsolve_file_matrix_free(file);
    const cgsolve_output_rules rules = {.size = sizeof rules};
    ck_assert_int_eq(cgsolve_check_output(path, &rules, NULL), CGSOLVE_FOREIGN_FILE);

    const double *history = b;
    const cgsolve_solution solution = {
        .size = sizeof solution, .n = N, .x = exact, .each_history = &history};
    cgsolve_file_vectors *x;
    MUST(cgsolve_write_solution(path, &solution, &error));
    MUST(cgsolve_read_vectors(path, N, CGSOLVE_GUESS, &x, &error));
    ck_assert(x->count == 1 && x->rank == 1 && x->values[3] == exact[3]);
    cgsolve_file_vectors_free(x);
    unlink(path);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, describes_a_device);
    tcase_add_test(tests, solves);
    tcase_add_test(tests, offers_building_blocks);
    tcase_add_test(tests, writes_and_reads_files);
}
