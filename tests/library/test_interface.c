/* What the header promises of a solver's life, and of what it refuses. */
#include <pthread.h>

#include "solving.h"

static const struct lattice lattice = {{40, 35, 1}};

static void assert_refused(cgsolve_matrix matrix, cgsolve_status status, const char *words)
{
    cgsolve_solver *solver = NULL;
    cgsolve_error error;
    ck_assert_int_eq(cgsolve_solver_create(test_device, &matrix, NULL, &solver, &error), status);
    ck_assert_msg(strstr(error.message, words), "%s", error.message);
    ck_assert_ptr_null(solver);
}

START_TEST(a_bad_matrix_is_refused_with_the_place)
{
    const struct model model = band_model(9, 1, 1, 1);
    cgsolve_matrix a = as_csr(&model);
    double *values = (double *)a.values;
    int32_t *pointers = (int32_t *)a.pointers, *columns = (int32_t *)a.columns;

    values[3] = -1;
    assert_refused(a, CGSOLVE_NOT_DEFINITE, "positive in row 0 and negative in row 1");
    values[3] = 0;
    assert_refused(a, CGSOLVE_NOT_DEFINITE, "row 1 has a zero");
    values[7] = 5;
    assert_refused(a, CGSOLVE_NOT_SYMMETRIC, "A(2, 3) is 5, but A(3, 2)");
    values[10] = NAN;
    assert_refused(a, CGSOLVE_INVALID_MATRIX, "A(3, 4) is NaN");
    columns[4] = 9;
    assert_refused(moved_to_device(a), CGSOLVE_INVALID_MATRIX, "entry 4 has the column index 9");
    pointers[3] = 1000;
    assert_refused(a, CGSOLVE_INVALID_MATRIX, "decrease, from 1000");
    a.entries--;
    assert_refused(a, CGSOLVE_INVALID_MATRIX, "only 24 values");
    a.n = CGSOLVE_MAX_ROWS + 1;
    assert_refused(a, CGSOLVE_INVALID_MATRIX, "2000000000");
    a.size += 8;
    assert_refused(a, CGSOLVE_INVALID_ARGUMENT, "sizeof");

    a = describe(&model, (cgsolve_matrix){.format = CGSOLVE_CSC, .triangle = CGSOLVE_LOWER});
    a.triangle = CGSOLVE_BOTH;
    assert_refused(a, CGSOLVE_ONE_TRIANGLE, "lower triangle");
    a = describe(&model, (cgsolve_matrix){.format = CGSOLVE_DIAGONALS});
    a.offsets = (const int64_t[]){1, 0, 1};
    assert_refused(a, CGSOLVE_INVALID_MATRIX, "twice");
}
END_TEST

START_TEST(a_bad_vector_leaves_x_alone)
{
    struct model model = lattice_model(lattice);
    cgsolve_solver *solver = solver_for(&model, (struct request){0});
    const double *before = random_vector(model.n);
    double *x = device_copy(before, model.n * sizeof *x);
    model.b[1300] = INFINITY;
    model.b[1200] = NAN;
    cgsolve_error error;
    ck_assert_int_eq(cgsolve_solve(solver, model.b, x, NULL, NULL, &error), CGSOLVE_INVALID_RHS);
    ck_assert_msg(strstr(error.message, "row 1200"), "%s", error.message);
    assert_same_values(host_copy(x, model.n * sizeof *x), before, model.n);

    model.b[1300] = model.b[1200] = 1;
    const struct outcome outcome = solve_with(solver, &model, (struct request){0});
    assert_converges(&outcome, 10);
    cgsolve_solver_destroy(solver);
}
END_TEST

START_TEST(a_solver_serves_again_in_place_and_in_device_memory)
{
    struct model model = lattice_model(lattice);
    const struct request request = {_i % 5, _i / 5};
    cgsolve_solver *solver = solver_for(&model, request);
    solve_with(solver, &model, request);

    model.b = random_vector(model.n);
    const size_t bytes = model.n * sizeof(double);
    double *both = device_copy(model.b, bytes);
    MUST(cgsolve_solve(solver, both, both, NULL, NULL, &error));
    cgsolve_solver_destroy(solver);
    ck_assert_int_eq(memcmp(host_copy(both, bytes), (char *)solve(&model, request).x, bytes), 0);
}
END_TEST

START_TEST(new_values_keep_the_preconditioner_or_not)
{
    struct model model = lattice_model(lattice);
    const struct request request = {_i ? CGSOLVE_MULTIGRID : CGSOLVE_CHOLESKY};
    cgsolve_solver *solver = solver_for(&model, request);
    shift(&model, 0.02);
    scale_matrix(&model, 1000);
    cgsolve_matrix matrix = as_csr(&model);
    const struct outcome fresh = solve(&model, request);

    MUST(cgsolve_solver_update(solver, &matrix, 1, &error));
    const struct outcome kept = solve_with(solver, &model, request);
    assert_converges(&kept, 15);
    ck_assert_double_ne(kept.history[1], fresh.history[1]);

    MUST(cgsolve_solver_update(solver, &matrix, 0, &error));
    *(double *)matrix.values = NAN;
    ck_assert_int_eq(cgsolve_solver_update(solver, &matrix, 1, NULL), CGSOLVE_INVALID_MATRIX);
    const struct outcome rebuilt = solve_with(solver, &model, request);
    assert_same_bits(&model, &fresh, &rebuilt);
    cgsolve_solver_destroy(solver);
}
END_TEST

static int stop(void *context, const cgsolve_progress *progress)
{
    (void)context, (void)progress;
    return 1;
}

START_TEST(a_monitor_stops_the_solve_where_a_limit_would)
{
    const struct model model = band_model(30000, 1, 1, 1e-7);
    struct request request = {CGSOLVE_NONE + _i};
    cgsolve_solver *solver = solver_for(&model, request);
    cgsolve_solve_options options;
    cgsolve_solve_options_init(&options, sizeof options);
    options.monitor = stop;
    cgsolve_result result = {sizeof result};
    double *x = scratch(model.n, sizeof *x);
    MUST(cgsolve_solve(solver, model.b, x, &options, &result, &error));
    ck_assert_int_eq(result.reason, CGSOLVE_INTERRUPTED);
    ck_assert_int_gt(result.iterations, 0);

    request.max_iterations = result.iterations;
    assert_same_values(solve_with(solver, &model, request).x, x, model.n);
    cgsolve_solver_destroy(solver);
}
END_TEST

START_TEST(separate_solvers_share_a_device_from_separate_threads)
{
    const struct model model = lattice_model(lattice);
    struct thread_job jobs[5];
    pthread_t threads[COUNT(jobs)];
    for (int k = 0; k < COUNT(jobs); k++) {
        jobs[k] = (struct thread_job){as_csr(&model), {sizeof jobs->options, k},
                                      model.b,        scratch(model.n, sizeof(double)),
                                      .solvers = 1,   .solves = 5};
        ck_assert_int_eq(pthread_create(&threads[k], NULL, run_thread_job, &jobs[k]), 0);
    }
    for (int k = 0; k < COUNT(jobs); k++)
        pthread_join(threads[k], NULL);
    for (int k = 0; k < COUNT(jobs); k++) {
        ck_assert_int_eq(jobs[k].status, CGSOLVE_OK);
        assert_same_values(jobs[k].x, solve(&model, (struct request){k}).x, model.n);
    }
}
END_TEST

START_TEST(a_longer_struct_gets_what_this_release_has)
{
    struct {
        cgsolve_device_info info;
        int64_t later;
    } longer = {{sizeof longer}, 7};
    cgsolve_device_describe(test_device, &longer.info);
    ck_assert_uint_eq(longer.info.size, sizeof longer.info);
    ck_assert_int_eq(longer.later, 7);
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_test(tests, a_bad_matrix_is_refused_with_the_place);
    tcase_add_test(tests, a_bad_vector_leaves_x_alone);
    tcase_add_loop_test(tests, a_solver_serves_again_in_place_and_in_device_memory, 0, 10);
    tcase_add_loop_test(tests, new_values_keep_the_preconditioner_or_not, 0, 2);
    tcase_add_loop_test(tests, a_monitor_stops_the_solve_where_a_limit_would, 0, 2);
    tcase_add_test(tests, separate_solvers_share_a_device_from_separate_threads);
    tcase_add_test(tests, a_longer_struct_gets_what_this_release_has);
}
