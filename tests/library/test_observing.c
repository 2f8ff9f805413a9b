/* Looking into a solver from outside: at each iterate, and at its preconditioner alone. */
#include "amg_models.h"
#include "kernels/runtime/backend.h"
#include "solving.h"

enum { PLAIN_GRID, ODD_GRID, CLOSED, KNOWN_ROWS, NEGATIVE, MODELS };

static struct model model_of(int kind)
{
    struct model model = lattice_model(
        (struct lattice){{kind == ODD_GRID ? 27 : 32, 12, 12}, .closed = kind == CLOSED});
    if (kind == CLOSED)
        remove_mean(&model);
    if (kind == NEGATIVE)
        scale_matrix(&model, -1e40);
    bool *solid = scratch(model.n, sizeof *solid);
    solid[500] = solid[501] = kind == KNOWN_ROWS;
    cut_out(&model, solid);
    return model;
}

struct watch {
    const struct model *model;
    const struct outcome *expected;
    bool on_device;
    int64_t seen, stop_at;
    double *last;
};

static int observe(void *context, int64_t vector, int64_t iteration, const double *x)
{
    struct watch *watch = context;
    const size_t bytes = watch->model->n * sizeof *x;
    watch->last = watch->on_device ? host_copy(x, bytes) : memcpy(scratch(bytes, 1), x, bytes);
    ck_assert_int_eq(vector, 0);
    ck_assert_int_eq(iteration, ++watch->seen);
    double noise = 0;
    const double *history = watch->expected->history;
    const double residual = true_residual(watch->model, watch->last, &noise) * history[0];
    ck_assert_double_eq_tol(residual / history[iteration], 1, 0.2);
    return iteration == watch->stop_at;
}

static cgsolve_result solve_watched(struct request request, struct watch *watch, double *x)
{
    cgsolve_solver *solver = solver_for(watch->model, request);
    const cgsolve_solve_options options = {
        sizeof options,   request.rtol,        .max_iterations = -1, request.guess != NULL,
        .context = watch, .observer = observe, watch->on_device};
    cgsolve_result result = {sizeof result};
    MUST(cgsolve_solve(solver, watch->model->b, x, &options, &result, &error));
    cgsolve_solver_destroy(solver);
    return result;
}

START_TEST(each_iterate_is_shown_once_and_no_bit_changes)
{
    static const cgsolve_preconditioner kinds[] = {CGSOLVE_NONE, CGSOLVE_JACOBI, CGSOLVE_MULTIGRID,
                                                   CGSOLVE_AMG};
    const struct model model = model_of(_i % MODELS);
    const struct request request = {kinds[_i / MODELS], .rtol = 1e-10};
    test_device->forced = _i % 2 ? USE_PAIRS : 0;
    const struct outcome expected = solve(&model, request);
    struct watch watch = {&model, &expected, _i % 3 == 0};
    double *x = scratch(model.n, sizeof *x);
    const cgsolve_result result = solve_watched(request, &watch, x);
    test_device->forced = 0;
    ck_assert_int_eq(result.iterations, expected.result.iterations);
    ck_assert_int_eq(watch.seen, result.iterations);
    assert_same_values(x, expected.x, model.n);
    assert_same_values(watch.last, x, model.n);
}
END_TEST

START_TEST(an_observer_stops_the_solve_at_the_iterate_that_it_sees)
{
    const struct model model = model_of(PLAIN_GRID);
    const struct request request = {_i ? CGSOLVE_MULTIGRID : CGSOLVE_JACOBI, .rtol = 1e-10};
    const struct outcome expected = solve(&model, request);
    struct watch watch = {&model, &expected, .stop_at = 3};
    double *x = scratch(model.n, sizeof *x);
    const cgsolve_result result = solve_watched(request, &watch, x);
    ck_assert_int_eq(result.reason, CGSOLVE_INTERRUPTED);
    ck_assert_int_eq(result.iterations, 3);
    assert_same_values(watch.last, x, model.n);
}
END_TEST

START_TEST(a_preconditioner_alone_is_near_the_inverse_in_the_callers_units)
{
    static const cgsolve_preconditioner kinds[] = {CGSOLVE_MULTIGRID, CGSOLVE_AMG};
    struct model model = _i < 2 * MODELS ? model_of(_i % MODELS) : _i % 2 ? beam() : mixed_units();
    for (int i = 0; i < model.n; i++)
        model.b[i] *= 1e-100;
    const struct request request = {kinds[_i >= MODELS]};
    cgsolve_solver *solver = solver_for(&model, request);
    const struct outcome before = solve_with(solver, &model, request);
    const double *z = preconditioned(solver, model.b, model.n);
    double *in_place = device_copy(model.b, model.n * sizeof *z);
    MUST(cgsolve_precondition(solver, in_place, in_place, &error));
    const struct outcome after = solve_with(solver, &model, request);
    cgsolve_solver_destroy(solver);

    double energy = 0, exact = 0;
    for (int i = 0; i < model.n; i++) {
        energy += model.b[i] * z[i];
        exact += model.b[i] * before.x[i];
    }
    ck_assert_double_gt(energy / exact, model.coordinates ? 0.4 : 0.75); /* a beam bends */
    ck_assert_double_lt(energy / exact, 1.05);
    assert_same_values(host_copy(in_place, model.n * sizeof *z), z, model.n);
    assert_same_bits(&model, &before, &after);
}
END_TEST

START_TEST(the_simple_ones_are_exactly_what_they_say)
{
    static const cgsolve_preconditioner kinds[] = {CGSOLVE_NONE, CGSOLVE_JACOBI, CGSOLVE_CHOLESKY};
    struct model model = band_model(300, 3, 1, 0.1);
    scale_matrix(&model, -7e-9);
    cgsolve_solver *solver = solver_for(&model, (struct request){kinds[_i / 2], _i % 2});
    const double *z = preconditioned(solver, model.b, model.n), *az = model_times(&model, z);
    for (int i = 0; i < model.n; i++)
        ck_assert_double_eq_tol(_i < 2   ? z[i]
                                : _i < 4 ? z[i] * model.diagonal[i]
                                         : az[i],
                                model.b[i], 1e-13);

    cgsolve_error error;
    model.b[17] = NAN;
    ck_assert_int_eq(cgsolve_precondition(solver, model.b, model.b, &error), CGSOLVE_INVALID_RHS);
    ck_assert_ptr_nonnull(strstr(error.message, "row 17"));
    cgsolve_solver_destroy(solver);
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_loop_test(tests, each_iterate_is_shown_once_and_no_bit_changes, 0, 4 * MODELS);
    tcase_add_loop_test(tests, an_observer_stops_the_solve_at_the_iterate_that_it_sees, 0, 2);
    tcase_add_loop_test(tests, a_preconditioner_alone_is_near_the_inverse_in_the_callers_units, 0,
                        2 * MODELS + 2);
    tcase_add_loop_test(tests, the_simple_ones_are_exactly_what_they_say, 0, 6);
}
