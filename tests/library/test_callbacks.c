/* The caller's own operator and preconditioner. */
#include <fenv.h>

#include "solving.h"

/* A map of the test's. In device memory it is a call of the library's own. */
struct map {
    const struct model *model;
    cgsolve_operator *stored;
    cgsolve_solver *solver;
    double factor;
    int calls, doomed_call;
    double first_input, first_rounding;
};

static int counted(struct map *map, const double *in)
{
    if (map->calls++ == 0) {
        map->first_input = *(double *)host_copy(in, sizeof *in);
        map->first_rounding = fegetround();
    }
    return map->calls == map->doomed_call ? 42 : 0;
}

static int multiply(void *context, const double *in, double *out, void *stream)
{
    (void)stream;
    struct map *map = context;
    if (map->stored)
        MUST(cgsolve_spmv(map->stored, in, out, &error));
    else
        memcpy(out, model_times(map->model, in), map->model->n * sizeof *out);
    return counted(map, in);
}

static int divide_by_diagonal(void *context, const double *in, double *out, void *stream)
{
    (void)stream;
    struct map *map = context;
    for (int i = 0; i < map->model->n; i++)
        out[i] = map->factor * (in[i] / map->model->diagonal[i]);
    return counted(map, in);
}

static int by_solver(void *context, const double *in, double *out, void *stream)
{
    (void)stream;
    struct map *map = context;
    MUST(cgsolve_precondition(map->solver, in, out, &error));
    return counted(map, in);
}

/* A rough solve, which is no linear map. */
static int by_few_iterations(void *context, const double *in, double *out, void *stream)
{
    (void)stream;
    struct map *map = context;
    const cgsolve_solve_options options = {sizeof options,
                                           .max_iterations = 2 + 7 * (map->calls % 3)};
    MUST(cgsolve_solve(map->solver, in, out, &options, NULL, &error));
    return counted(map, in);
}

static cgsolve_callback *callback_of(int (*apply)(void *, const double *, double *, void *),
                                     struct map *map, cgsolve_memory memory)
{
    cgsolve_callback *callback = scratch(1, sizeof *callback);
    *callback = (cgsolve_callback){sizeof *callback, apply, map, memory};
    return callback;
}

static cgsolve_matrix *matrix_free(struct map *map)
{
    cgsolve_matrix *a = scratch(1, sizeof *a);
    *a = (cgsolve_matrix){sizeof *a, CGSOLVE_MATRIX_FREE, .n = map->model->n,
                          .product = callback_of(multiply, map, map->stored != NULL)};
    return a;
}

static struct model square(void)
{
    return lattice_model((struct lattice){{37, 41, 1}});
}

START_TEST(an_operator_has_the_bits_of_its_matrix_and_one_product_more_than_iterations)
{
    static const double scales[] = {1, -1, 0x1p700, -0x1p-700};
    struct model model = square();
    scale_matrix(&model, scales[_i / 2]);
    const cgsolve_matrix csr = as_csr(&model);
    struct map map = {&model};
    MUST(cgsolve_operator_create(test_device, &csr, CGSOLVE_DOUBLE, &map.stored, &error));
    double *guess = _i % 2 ? random_vector(model.n) : NULL;
    for (int i = 0; guess && i < model.n; i++)
        guess[i] /= scales[_i / 2];

    const struct outcome stored = solve(&model, (struct request){CGSOLVE_NONE, .guess = guess});
    const struct outcome free = solve(
        &model, (struct request){0, CGSOLVE_SINGLE, .guess = guess, .matrix = matrix_free(&map)});
    cgsolve_operator_destroy(map.stored);
    assert_converges(&free, stored.result.iterations + _i % 2);
    ck_assert_int_eq(map.calls, free.result.iterations + 1 + _i % 2);
    ck_assert_str_eq(free.storage, "matrix-free");
    ck_assert_int_eq(free.result.preconditioner, CGSOLVE_NONE);
    ck_assert_int_eq(free.result.precision, CGSOLVE_DOUBLE);
    ck_assert_double_eq_tol(free.estimates.condition / stored.estimates.condition, 1, 1e-3);
    if (!guess) /* whose residual is rounded differently */
        assert_same_values(free.x, stored.x, model.n);
}
END_TEST

static int multiply_in_float(void *context, const double *in, double *out, void *stream)
{
    const int code = multiply(context, in, out, stream);
    for (int i = 0; i < ((struct map *)context)->model->n; i++)
        out[i] = (float)out[i];
    return code;
}

START_TEST(success_rests_on_a_fresh_product)
{
    const struct model model = square();
    struct map map = {&model};
    cgsolve_matrix *a = matrix_free(&map);
    a->product = callback_of(multiply_in_float, &map, CGSOLVE_HOST_MEMORY);
    cgsolve_solver *solver = solver_for(&model, (struct request){.matrix = a});
    const cgsolve_solve_options options = {sizeof options, 1e-12, .max_iterations = -1};
    cgsolve_result result = {sizeof result};
    double *x = scratch(model.n, sizeof *x), *ax = scratch(model.n, sizeof *x), squares = 0;
    MUST(cgsolve_solve(solver, model.b, x, &options, &result, &error));
    cgsolve_solver_destroy(solver);

    multiply_in_float(&map, x, ax, NULL);
    for (int i = 0; i < model.n; i++)
        squares += pow(model.b[i] - ax[i], 2);
    ck_assert_int_eq(result.reason, CGSOLVE_STAGNATED);
    ck_assert_double_eq_tol(result.residual_norm / sqrt(squares), 1, 1e-12);
}
END_TEST

START_TEST(an_operator_that_is_not_definite_or_finite_gets_its_cause)
{
    struct model model = square();
    model.diagonal[500] = _i ? NAN : -50;
    struct map map = {&model};
    cgsolve_solver *solver = solver_for(&model, (struct request){.matrix = matrix_free(&map)});
    cgsolve_result result = {sizeof result};
    double *x = scratch(model.n, sizeof *x);
    MUST(cgsolve_solve(solver, model.b, x, NULL, &result, &error));
    cgsolve_solver_destroy(solver);
    ck_assert_int_eq(result.reason, _i ? CGSOLVE_OVERFLOW : CGSOLVE_NOT_POSITIVE_DEFINITE);
    ck_assert_ptr_nonnull(strstr(result.explanation, _i ? "operator gave NaN" : "both signs"));
    for (int i = 0; i < model.n; i++)
        ck_assert_double_finite(x[i]);
}
END_TEST

START_TEST(a_preconditioner_works_in_the_callers_units_at_any_scale)
{
    static const double scales[][2] = {{1, 1}, {1e-150, 1}, {1, 1e250}, {-1e100, 1}, {-3, -1e-200}};
    struct model model = square();
    scale_matrix(&model, scales[_i / 2][0]);
    struct map map = {&model}, diagonal = {&model, .factor = scales[_i / 2][1]};
    const struct outcome jacobi = solve(&model, (struct request){CGSOLVE_JACOBI});
    const struct outcome own =
        solve(&model, (struct request){.matrix = _i % 2 ? matrix_free(&map) : NULL,
                                       .inverse = callback_of(divide_by_diagonal, &diagonal,
                                                              CGSOLVE_HOST_MEMORY)});
    assert_converges(&own, jacobi.result.iterations + 2);
    ck_assert_int_eq(diagonal.calls, own.result.iterations);
    ck_assert_double_eq(diagonal.first_input, model.b[0]);
    ck_assert_str_eq(cgsolve_preconditioner_name(own.result.preconditioner), "callback");
}
END_TEST

START_TEST(one_that_is_not_positive_takes_the_blame)
{
    static const double factors[] = {-1, 0, NAN, INFINITY};
    const struct model model = square();
    struct map map = {&model}, diagonal = {&model, .factor = factors[_i / 2]};
    const struct outcome outcome =
        solve(&model, (struct request){.matrix = _i % 2 ? matrix_free(&map) : NULL,
                                       .inverse = callback_of(divide_by_diagonal, &diagonal,
                                                              CGSOLVE_HOST_MEMORY)});
    ck_assert_int_eq(outcome.result.reason, CGSOLVE_PRECONDITIONER_FAILED);
}
END_TEST

/* With the usual beta, this takes thousands of iterations. */
START_TEST(one_that_varies_still_converges)
{
    const struct model model = lattice_model((struct lattice){{90, 90, 1}});
    struct map inner = {&model, .solver = solver_for(&model, (struct request){CGSOLVE_NONE})};
    const struct request request = {
        .inverse = callback_of(by_few_iterations, &inner, CGSOLVE_DEVICE_MEMORY)};
    const struct outcome fused = solve(&model, request);
    unsigned used = 0;
    inner.calls = 0;
    const struct outcome plain = solve_using(0, &model, request, &used);
    cgsolve_solver_destroy(inner.solver);
    assert_converges(&fused, 110);
    assert_same_bits(&model, &fused, &plain);
}
END_TEST

START_TEST(ours_on_a_simpler_matrix_serves_an_operator_or_known_rows_or_a_null_space)
{
    const struct lattice lattice = {{37, 41, 1}, .closed = _i == 2};
    struct lattice constant = lattice;
    constant.constant = true;
    struct model model = lattice_model(lattice);
    const struct model simpler = lattice_model(constant);
    if (_i == 1)
        model.diagonal[700] = 1e30;
    if (_i == 2)
        remove_mean(&model);
    struct map map = {&model}, near = {&model, .solver = solver_for(&simpler, (struct request){0})};
    const struct outcome outcome = solve(
        &model, (struct request){.matrix = _i == 0 ? matrix_free(&map) : NULL,
                                 .inverse = callback_of(by_solver, &near, CGSOLVE_DEVICE_MEMORY)});
    cgsolve_solver_destroy(near.solver);
    assert_converges(&outcome, 20);
}
END_TEST

START_TEST(a_failure_ends_the_solve_at_once_and_the_solver_serves_again)
{
    const struct model model = square();
    struct map maps[] = {{&model}, {&model, .factor = 1}}, *failing = &maps[_i % 2];
    const struct request request = {
        .matrix = matrix_free(maps),
        .inverse = callback_of(divide_by_diagonal, &maps[1], CGSOLVE_HOST_MEMORY)};
    cgsolve_solver *solver = solver_for(&model, request);
    ck_assert_int_eq(maps[0].calls + maps[1].calls, 0);
    const struct outcome before = solve_with(solver, &model, request);

    failing->doomed_call = failing->calls + (_i < 2 ? 1 : failing->calls);
    cgsolve_error error;
    fesetround(FE_UPWARD);
    const cgsolve_status status =
        cgsolve_solve(solver, model.b, scratch(model.n, 8), NULL, NULL, &error);
    fesetround(FE_TONEAREST);
    ck_assert_int_eq(status, CGSOLVE_CALLBACK_FAILED);
    ck_assert_ptr_nonnull(strstr(error.message, _i % 2 ? "preconditioner failed: it returned 42"
                                                       : "operator failed: it returned 42"));
    ck_assert_int_eq(failing->calls, failing->doomed_call);

    const struct outcome after = solve_with(solver, &model, request);
    cgsolve_solver_destroy(solver);
    assert_same_bits(&model, &before, &after);
}
END_TEST

START_TEST(a_callback_has_the_callers_rounding_and_is_not_called_for_nothing)
{
    struct model model = square();
    struct map map = {&model};
    cgsolve_solver *solver = solver_for(&model, (struct request){.matrix = matrix_free(&map)});
    double *x = scratch(model.n, sizeof *x);
    MUST(cgsolve_solve(solver, x, x, NULL, NULL, &error));
    ck_assert_int_eq(map.calls, 0);
    fesetround(FE_UPWARD);
    const cgsolve_status status = cgsolve_solve(solver, model.b, x, NULL, NULL, NULL);
    fesetround(FE_TONEAREST);
    cgsolve_solver_destroy(solver);
    ck_assert_int_eq(status, CGSOLVE_OK);
    ck_assert_double_eq(map.first_rounding, FE_UPWARD);
}
END_TEST

START_TEST(an_update_may_give_entries_or_take_them_away)
{
    const struct model model = square();
    struct map map = {&model};
    const cgsolve_matrix csr = as_csr(&model);
    cgsolve_solver *solver = solver_for(&model, (struct request){0});
    for (int k = 0; k < 3; k++) {
        MUST(cgsolve_solver_update(solver, k < 2 ? matrix_free(&map) : &csr, _i, &error));
        const struct outcome outcome = solve_with(solver, &model, (struct request){0});
        assert_converges(&outcome, k < 2 ? 300 : 12);
    }
    cgsolve_solver_destroy(solver);
}
END_TEST

static void assert_refused(const cgsolve_matrix *a, cgsolve_setup_options options,
                           const char *words)
{
    cgsolve_solver *solver = NULL;
    cgsolve_error error;
    options.size = sizeof options;
    ck_assert_int_ne(cgsolve_solver_create(test_device, a, &options, &solver, &error), CGSOLVE_OK);
    ck_assert_msg(strstr(error.message, words), "%s", error.message);
}

START_TEST(what_cannot_work_is_refused)
{
    const struct model model = square();
    struct map map = {&model};
    cgsolve_matrix *a = matrix_free(&map);
    assert_refused(a, (cgsolve_setup_options){.preconditioner = CGSOLVE_JACOBI},
                   "jacobi needs the entries");
    assert_refused(a, (cgsolve_setup_options){.preconditioner = CGSOLVE_CALLBACK}, "no function");
    assert_refused(a, (cgsolve_setup_options){.preconditioner = CGSOLVE_AMG, .inverse = a->product},
                   "also name amg");
    assert_refused(a, (cgsolve_setup_options){.inverse = callback_of(multiply, &map, 2)},
                   "no cgsolve_memory");
    assert_refused(a, (cgsolve_setup_options){.inverse = &(cgsolve_callback){0}}, "size is 0");
    assert_refused(&(cgsolve_matrix){sizeof *a, CGSOLVE_MATRIX_FREE, .n = 3},
                   (cgsolve_setup_options){0}, "no function");

    cgsolve_operator *stored = NULL;
    ck_assert_int_eq(cgsolve_operator_create(test_device, a, CGSOLVE_DOUBLE, &stored, NULL),
                     CGSOLVE_INVALID_MATRIX);
    cgsolve_solver *solver =
        solver_for(&model, (struct request){.matrix = a, .inverse = a->product});
    const cgsolve_solve_options projecting = {sizeof projecting, .project_rhs = 1};
    ck_assert_int_eq(cgsolve_solve(solver, model.b, model.b, &projecting, NULL, NULL),
                     CGSOLVE_INVALID_ARGUMENT);
    ck_assert_int_eq(cgsolve_precondition(solver, model.b, model.b, NULL),
                     CGSOLVE_INVALID_ARGUMENT);
    cgsolve_solver_destroy(solver);
    ck_assert_int_eq(map.calls, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_loop_test(
        tests, an_operator_has_the_bits_of_its_matrix_and_one_product_more_than_iterations, 0, 8);
    tcase_add_test(tests, success_rests_on_a_fresh_product);
    tcase_add_loop_test(tests, an_operator_that_is_not_definite_or_finite_gets_its_cause, 0, 2);
    tcase_add_loop_test(tests, a_preconditioner_works_in_the_callers_units_at_any_scale, 0, 10);
    tcase_add_loop_test(tests, one_that_is_not_positive_takes_the_blame, 0, 8);
    tcase_add_test(tests, one_that_varies_still_converges);
    tcase_add_loop_test(
        tests, ours_on_a_simpler_matrix_serves_an_operator_or_known_rows_or_a_null_space, 0, 3);
    tcase_add_loop_test(tests, a_failure_ends_the_solve_at_once_and_the_solver_serves_again, 0, 4);
    tcase_add_test(tests, a_callback_has_the_callers_rounding_and_is_not_called_for_nothing);
    tcase_add_loop_test(tests, an_update_may_give_entries_or_take_them_away, 0, 2);
    tcase_add_test(tests, what_cannot_work_is_refused);
}
