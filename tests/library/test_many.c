/* Several vectors in one call, each with the bits that it has alone. */
#include "amg_models.h"
#include "kernels/runtime/backend.h"
#include "solving.h"

enum { COUNT = 11, LONGEST = 20000 };

struct vectors {
    int n;
    double *b, *x, *history;
    cgsolve_result results[COUNT];
    int64_t stop_at; /* the iteration, or 0 */
    bool shared;
};

static int record(void *context, const cgsolve_progress *progress)
{
    const struct vectors *v = context;
    double *history = v->history + progress->vector * LONGEST;
    if (progress->first == 0) /* perhaps once more */
        memset(history, 0, LONGEST * sizeof *history);
    memcpy(history + progress->first, progress->residual_norms, progress->count * sizeof(double));
    return v->stop_at > 0 && progress->first + progress->count > v->stop_at;
}

/* They end at different times: one is zero, and the guesses of others are good. */
static struct vectors *vectors_for(struct model *model)
{
    const size_t n = model->n;
    struct vectors *v = scratch(1, sizeof *v);
    *v = (struct vectors){model->n,
                          scratch(COUNT * n, sizeof(double)),
                          scratch(COUNT * n, sizeof(double)),
                          scratch((size_t)COUNT * LONGEST, sizeof(double)),
                          {{sizeof *v->results}}};
    for (int k = 0; k < COUNT; k++) {
        const double *x = random_vector(model->n), *ax = model_times(model, x);
        for (size_t i = 0; i < n; i++) {
            v->b[k * n + i] = k == 2 ? 0 : ldexp(ax[i], 9 * k);
            v->x[k * n + i] = ldexp(x[i], 9 * k) * (1 + ldexp(uniform(), -2 * k));
        }
    }
    return v;
}

static cgsolve_status solve_all(cgsolve_solver *solver, struct vectors *v, bool guess,
                                cgsolve_error *error)
{
    const cgsolve_solve_options options = {sizeof options, 1e-8,   .max_iterations = -1,
                                           guess,          record, v};
    _Atomic int64_t *uses = &test_device->uses[__builtin_ctz(USE_SHARING)];
    *uses = 0;
    test_device->forced = USE_SHARING;
    const cgsolve_status status =
        cgsolve_solve_many(solver, COUNT, v->b, v->x, &options, v->results, error);
    test_device->forced = 0;
    v->shared = *uses > 0;
    return status;
}

/* `other` is a solver in the same state. */
static bool assert_as_alone(struct model model, cgsolve_solver *solver, cgsolve_solver *other,
                            bool guess)
{
    struct vectors *v = vectors_for(&model);
    const size_t n = model.n;
    const double *guesses = host_copy(v->x, COUNT * n * sizeof(double));
    MUST(solve_all(solver, v, guess, &error));
    cgsolve_estimates last = {sizeof last};
    cgsolve_solver_estimate(solver, &last);
    assert_same_values(&last.condition, &v->results[COUNT - 1].condition_estimate, 1);

    for (size_t k = 0; k < COUNT; k++) {
        model.b = v->b + k * n;
        const struct outcome together = {v->results[k], .x = v->x + k * n,
                                         v->history + k * LONGEST};
        if (k == 2) {
            assert_converges(&together, 0);
            assert_same_values(together.x, model.b, model.n);
            continue;
        }
        const struct outcome alone =
            solve_with(other, &model, (struct request){.guess = guess ? guesses + k * n : NULL});
        assert_same_bits(&model, &together, &alone);
        ck_assert_uint_eq(together.result.warnings, alone.result.warnings);
        assert_same_values(&together.result.condition_estimate, &alone.estimates.condition, 1);
    }
    cgsolve_solver_destroy(solver);
    cgsolve_solver_destroy(other);
    return v->shared;
}

static struct model (*const models[])(void) = {shuffled_cube, islands,    hubs,
                                               mixed_units,   beam,       unseen_beam,
                                               free_sheet,    on_rollers, on_penalties};

START_TEST(each_has_the_bits_that_it_has_alone)
{
    const struct model model = models[_i / 2]();
    const struct request request = {CGSOLVE_AMG, _i % 3 == 2};
    ck_assert(
        assert_as_alone(model, solver_for(&model, request), solver_for(&model, request), _i % 2));
}
END_TEST

START_TEST(so_has_it_under_the_other_preconditioners)
{
    const struct model grid = lattice_model((struct lattice){{30, 40, 1}});
    const struct request request = {CGSOLVE_NONE + _i};
    const bool shuffles = request.preconditioner <= CGSOLVE_JACOBI;
    const struct model model = shuffles ? shuffled(&grid) : grid;
    test_device->forbidden = USE_TWO_PASSES; /* a GPU's for a small matrix, and never shared */
    cgsolve_solver *solver = solver_for(&model, request), *other = solver_for(&model, request);
    const bool shared = assert_as_alone(model, solver, other, _i % 2);
    test_device->forbidden = 0;
    ck_assert(shared == shuffles);
}
END_TEST

START_TEST(a_stale_preconditioner_is_rebuilt_by_the_first_that_finds_it_so)
{
    const struct model model = shuffled_cube();
    struct model dominant = model;
    dominant.diagonal = host_copy(model.diagonal, model.n * sizeof(double));
    shift(&dominant, 100);
    const cgsolve_matrix matrix = as_csr(&model);
    cgsolve_solver *solvers[2];
    for (int k = 0; k < 2; k++) {
        solvers[k] = solver_for(&dominant, (struct request){0});
        MUST(cgsolve_solver_update(solvers[k], &matrix, 1, &error));
    }
    ck_assert(assert_as_alone(model, solvers[0], solvers[1], _i));
}
END_TEST

START_TEST(without_room_for_lanes_they_go_one_by_one)
{
    const struct model model = beam();
    cgsolve_solver *solver = solver_for(&model, (struct request){CGSOLVE_AMG});
    cgsolve_solver *other = solver_for(&model, (struct request){CGSOLVE_AMG});
    cgsolve_solver_info info = {sizeof info};
    cgsolve_solver_describe(solver, &info);
    const int64_t memory = test_device->memory_bytes;
    test_device->memory_bytes = info.device_bytes + (int64_t)model.n * (1 + 150 * _i);
    const bool shared = assert_as_alone(model, solver, other, false);
    test_device->memory_bytes = memory;
    ck_assert(!shared);
}
END_TEST

START_TEST(a_request_to_stop_ends_them_all_with_true_residuals)
{
    struct model model = beam();
    struct vectors *v = vectors_for(&model);
    cgsolve_solver *solver = solver_for(&model, (struct request){CGSOLVE_AMG});
    v->stop_at = 4;
    MUST(solve_all(solver, v, false, &error));
    cgsolve_solver_destroy(solver);
    for (size_t k = 3; k < COUNT; k++) {
        double noise = 0;
        model.b = v->b + k * model.n;
        ck_assert_int_eq(v->results[k].reason, CGSOLVE_INTERRUPTED);
        ck_assert_int_le(v->results[k].iterations, k < 8 ? 6 : 0);
        ck_assert_double_eq_tol(v->results[k].relative_residual,
                                true_residual(&model, v->x + k * model.n, &noise), 1e-12);
    }
    ck_assert_int_eq(v->results[2].reason, CGSOLVE_CONVERGED);
}
END_TEST

START_TEST(a_bad_vector_is_named_and_those_before_it_are_solved)
{
    struct model model = beam();
    struct vectors *v = vectors_for(&model);
    const size_t n = model.n;
    const double *before = host_copy(v->x, COUNT * n * sizeof(double));
    cgsolve_solver *solver = solver_for(&model, (struct request){CGSOLVE_AMG});
    cgsolve_error error;
    v->b[5 * n + 7] = NAN;
    ck_assert_int_eq(solve_all(solver, v, false, &error), CGSOLVE_INVALID_RHS);
    ck_assert_ptr_nonnull(strstr(error.message, "vector 5: b holds NaN or Inf in row 7"));
    ck_assert_double_lt(v->results[4].relative_residual, 1e-8);
    ck_assert_int_gt(v->results[4].iterations, 0);
    assert_same_values(v->x + 5 * n, before + 5 * n, 6 * model.n);

    ck_assert_int_eq(cgsolve_solve_many(solver, 0, NULL, NULL, NULL, NULL, NULL), CGSOLVE_OK);
    ck_assert_int_eq(cgsolve_solve_many(solver, -1, v->b, v->x, NULL, NULL, NULL),
                     CGSOLVE_INVALID_ARGUMENT);
    ck_assert_int_eq(cgsolve_solve_many(solver, 2, v->b, v->b + n, NULL, NULL, NULL),
                     CGSOLVE_INVALID_ARGUMENT);
    ck_assert_int_eq(cgsolve_solve_many(solver, 5, v->b, v->b, NULL, NULL, NULL), CGSOLVE_OK);
    assert_same_values(v->b, v->x, 5 * model.n);
    cgsolve_solver_destroy(solver);
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_loop_test(tests, each_has_the_bits_that_it_has_alone, 0,
                        2 * sizeof models / sizeof *models);
    tcase_add_loop_test(tests, so_has_it_under_the_other_preconditioners, 0, 4);
    tcase_add_loop_test(tests, a_stale_preconditioner_is_rebuilt_by_the_first_that_finds_it_so, 0,
                        2);
    tcase_add_loop_test(tests, without_room_for_lanes_they_go_one_by_one, 0, 2);
    tcase_add_test(tests, a_request_to_stop_ends_them_all_with_true_residuals);
    tcase_add_test(tests, a_bad_vector_is_named_and_those_before_it_are_solved);
}
