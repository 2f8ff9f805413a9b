/* Matrices with parts whose rows sum to zero, or nearly so. */
#include <stdio.h>
#include <stdlib.h>

#include "solving.h"

enum { SIDE = 48, POOLS = 3, POOL_WIDTH = SIDE / POOLS };

static int pool_of(int i)
{
    return i % SIDE / POOL_WIDTH;
}

/* Strips side by side, so that their rows interleave. `link` joins them, or is 0. */
static struct model pools(double link)
{
    const struct model whole = lattice_model((struct lattice){{SIDE, SIDE, 1}, .closed = true});
    struct model model = empty_model(whole.n, whole.count);
    for (const struct pair *p = whole.pairs; p < whole.pairs + whole.count; p++)
        couple(&model, p->i, p->j, pool_of(p->i) == pool_of(p->j) ? -p->value : link);
    return model;
}

static double pool_mean(const double *values, int pool)
{
    long double sum = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        sum += pool_of(i) == pool ? values[i] : 0;
    return (double)(sum / (SIDE * POOL_WIDTH));
}

static double norm_of(const double *values, int n)
{
    double norm = 0;
    for (int i = 0; i < n; i++)
        norm = hypot(norm, values[i]);
    return norm;
}

/* The last pool is tied to the ground. Returns the imbalance, which is this share of the rest. */
static double two_closed_pools(struct model *model, double share)
{
    *model = pools(0);
    model->diagonal[SIDE - 1] += 1;
    const double means[] = {pool_mean(model->b, 0), pool_mean(model->b, 1), 0};
    for (int i = 0; i < model->n; i++)
        model->b[i] -= means[pool_of(i)];
    const double imbalance = share * norm_of(model->b, model->n);
    const double signs[] = {1, -1, 0}; /* so the sum over all rows shows nothing */
    for (int i = 0; i < model->n; i++)
        model->b[i] += signs[pool_of(i)] * imbalance / sqrt(2 * SIDE * POOL_WIDTH);
    return imbalance;
}

static struct outcome balanced_twin(struct request request)
{
    struct model model;
    seed_random(0);
    two_closed_pools(&model, 0);
    seed_random(0);
    return solve(&model, request);
}

START_TEST(a_nearly_balanced_b_converges_at_full_speed_without_drift)
{
    const struct request request = {_i % 6, _i / 6};
    const struct outcome twin = balanced_twin(request);
    struct model model;
    seed_random(0);
    two_closed_pools(&model, 0.5e-8);
    const struct outcome outcome = solve(&model, request);
    assert_converges(&outcome, twin.result.iterations + twin.result.iterations / 10 + 1);
    ck_assert_double_eq(outcome.result.imbalance, 0);
    for (int pool = 0; pool < 2; pool++)
        ck_assert_double_eq_tol(pool_mean(outcome.x, pool), 0, 1e-12);
}
END_TEST

START_TEST(an_unbalanced_b_gives_the_least_squares_x_as_quickly)
{
    static const double shares[] = {2e-8, 1e-3, 1e3};
    const struct request request = {_i % 6};
    const struct outcome twin = balanced_twin(request);
    struct model model;
    seed_random(0);
    const double imbalance = two_closed_pools(&model, shares[_i / 6]);
    const struct outcome outcome = solve(&model, request);
    ck_assert_int_eq(outcome.result.reason, CGSOLVE_NOT_POSITIVE_DEFINITE);
    ck_assert_double_eq_tol(outcome.result.imbalance, imbalance, 1e-6 * imbalance);
    ck_assert_int_le(outcome.result.iterations, twin.result.iterations * 21 / 20 + 1);
    for (int i = 0; i < model.n; i++)
        ck_assert_double_eq_tol(outcome.x[i], twin.x[i], 1e-5);
}
END_TEST

START_TEST(projecting_b_leaves_what_can_be_solved)
{
    const struct outcome twin = balanced_twin((struct request){0});
    struct model model;
    seed_random(0);
    const double imbalance = two_closed_pools(&model, _i ? 1e6 : 1e-3);
    double *b = device_copy(model.b, model.n * sizeof *b), *x = scratch(model.n, sizeof *x);
    cgsolve_solve_options options;
    cgsolve_solve_options_init(&options, sizeof options);
    options.project_rhs = 1;
    cgsolve_result result = {sizeof result};
    cgsolve_solver *solver = solver_for(&model, (struct request){0});
    MUST(cgsolve_solve(solver, b, x, &options, &result, &error));
    cgsolve_solver_destroy(solver);

    ck_assert_int_eq(result.reason, CGSOLVE_CONVERGED);
    ck_assert_double_eq_tol(result.imbalance, imbalance, 1e-9 * imbalance);
    assert_same_values(host_copy(b, model.n * sizeof *b), model.b, model.n);
    for (int i = 0; i < model.n; i++)
        ck_assert_double_eq_tol(x[i], twin.x[i], 1e-5);
}
END_TEST

START_TEST(a_guess_keeps_its_level_unless_that_swallows_b)
{
    static const double levels[] = {100, 1e12, 1e32};
    struct model model;
    two_closed_pools(&model, 0);
    double *guess = scratch(model.n, sizeof *guess);
    for (int i = 0; i < model.n; i++)
        guess[i] = pool_of(i) == 0 ? levels[_i] : 0;
    const struct outcome outcome = solve(&model, (struct request){.guess = guess});
    assert_converges(&outcome, 30);
    ck_assert_double_eq_tol(pool_mean(outcome.x, 0), _i == 0 ? 100 : 0, 1);
    ck_assert_uint_eq(outcome.result.warnings, _i == 2 ? CGSOLVE_GUESS_DROPPED : 0);
}
END_TEST

static double rounded(double value, bool to_float)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.6g", value);
    return to_float ? (float)value : strtod(digits, NULL);
}

static void round_values(struct model *model, bool to_float)
{
    for (int i = 0; i < model->n; i++)
        model->diagonal[i] = rounded(model->diagonal[i], to_float);
    for (int k = 0; k < model->count; k++)
        model->pairs[k].value = rounded(model->pairs[k].value, to_float);
}

/* Then the pool's lowest eigenvalue is of the order of the rounding squared. */
static bool row_sums_cancel(const struct model *model, int pool)
{
    long double total = 0;
    for (int i = 0; i < model->n; i++)
        total += pool_of(i) == pool ? model->diagonal[i] : 0;
    for (const struct pair *p = model->pairs; p < model->pairs + model->count; p++)
        total += pool_of(p->i) == pool ? 2 * p->value : 0;
    return fabsl(total) < 1e-10;
}

/* Rounding leaves each zero eigenvalue a little above zero or below it. */
START_TEST(rounded_row_sums_count_as_zero)
{
    seed_random(_i);
    struct model model;
    const bool unbalanced = _i % 4 == 3;
    const double imbalance = two_closed_pools(&model, unbalanced ? 0.1 : 0);
    round_values(&model, _i % 3);
    const bool cancel = row_sums_cancel(&model, 0) || row_sums_cancel(&model, 1);
    if (_i % 2)
        model = shuffled(&model);
    const struct outcome outcome = solve(&model, (struct request){_i % 5 ? 0 : CGSOLVE_AMG});
    ck_assert_int_eq(outcome.result.reason,
                     unbalanced ? CGSOLVE_NOT_POSITIVE_DEFINITE : CGSOLVE_CONVERGED);
    ck_assert_int_le(outcome.result.iterations, cancel ? 80 : 40);
    ck_assert_double_eq_tol(outcome.result.imbalance, imbalance, 1e-9);
}
END_TEST

/* Its lowest eigenvalues lie within the rounding, so several are negative. */
START_TEST(a_long_rounded_line_converges)
{
    seed_random(_i);
    struct model model = band_model(10000, 1, 1, 0);
    remove_mean(&model);
    round_values(&model, _i % 2);
    const struct outcome outcome = solve(&model, (struct request){.rtol = 1e-7});
    assert_converges(&outcome, 40);
}
END_TEST

START_TEST(many_rounded_parts_cost_few_iterations)
{
    enum { STRIPS = 40 };
    seed_random(_i);
    const struct model whole = lattice_model((struct lattice){{60, 2 * STRIPS, 1}, .closed = true});
    struct model model = empty_model(whole.n, whole.count);
    for (const struct pair *p = whole.pairs; p < whole.pairs + whole.count; p++)
        if (p->i / 120 == p->j / 120)
            couple(&model, p->i, p->j, -p->value * exp(3 * uniform()));
    balance(&model);
    round_values(&model, _i % 2);
    const struct outcome outcome = solve(&model, (struct request){CGSOLVE_AMG});
    assert_converges(&outcome, 40);
}
END_TEST

/* Each row's sum is 1, which is less than half a unit in the last digit of its entries, in all. */
START_TEST(a_long_time_step_is_definite_whatever_its_digits)
{
    static const double steps[] = {249001, 123450, 1234567};
    struct model model = lattice_model(
        (struct lattice){{_i % 2 ? 500 : 10, 1, 1}, .constant = true, .closed = true});
    scale_matrix(&model, steps[_i / 2]);
    shift(&model, 1);
    model.b[0] += 10;
    const struct outcome outcome = solve(&model, (struct request){0});
    assert_converges(&outcome, 2);
}
END_TEST

START_TEST(a_slight_negative_shift_is_no_rounding)
{
    struct model model =
        lattice_model((struct lattice){{30, 30, 1}, .constant = true, .closed = true});
    shift(&model, -1e-4);
    model.b[0] += 10;
    const struct outcome outcome = solve(&model, (struct request){0});
    ck_assert_msg(strstr(outcome.result.explanation, "indefinite"), "%s",
                  outcome.result.explanation);
}
END_TEST

START_TEST(a_slight_tie_to_the_ground_is_no_rounding)
{
    struct model model = pools(1);
    if (_i)
        shift(&model, 1e-9);
    else
        model.diagonal[77] += 1e-5;
    const struct outcome outcome = solve(&model, (struct request){.rtol = 1e-6});
    assert_converges(&outcome, 20);
}
END_TEST

/* With a mean of zero, rounding x in the stiff pool would leave more than the tolerance. */
START_TEST(the_level_suits_a_stiff_inclusion)
{
    struct model model = pools(1);
    struct model stiff = empty_model(model.n, model.count);
    for (const struct pair *p = model.pairs; p < model.pairs + model.count; p++)
        couple(&stiff, p->i, p->j, pool_of(p->i) + pool_of(p->j) == 0 ? 0x1p27 : 1);
    for (int i = 0; i < stiff.n; i++)
        stiff.b[i] = pool_of(i) - 1;
    const struct outcome outcome = solve(&stiff, (struct request){_i ? CGSOLVE_AMG : 0});
    assert_converges(&outcome, 60);
}
END_TEST

/* The pools beyond the first have its level, which the residual hardly sees. */
START_TEST(weak_links_get_further_iterations_or_a_warning)
{
    struct model model = pools(1e-11);
    memset(model.b, 0, model.n * sizeof *model.b);
    for (int i = 0; i < model.n; i += SIDE)
        model.diagonal[i] += model.b[i] = 1;
    struct request request = {_i % 6};
    const struct outcome outcome = solve(&model, request);
    assert_converges(&outcome, 2000);
    ck_assert_uint_eq(outcome.result.warnings, 0);
    for (int i = 0; i < model.n; i++)
        ck_assert_double_eq_tol(outcome.x[i], 1, 2e-3);

    for (int i = 0; i < model.n; i++)
        outcome.x[i] = pool_of(i) == 0;
    request.guess = outcome.x;
    const struct outcome unmoved = solve(&model, request);
    assert_converges(&unmoved, 0);
    ck_assert_uint_eq(unmoved.result.warnings, CGSOLVE_INACCURATE_SOLUTION);
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_loop_test(tests, a_nearly_balanced_b_converges_at_full_speed_without_drift, 0, 12);
    tcase_add_loop_test(tests, an_unbalanced_b_gives_the_least_squares_x_as_quickly, 0, 18);
    tcase_add_loop_test(tests, projecting_b_leaves_what_can_be_solved, 0, 2);
    tcase_add_loop_test(tests, a_guess_keeps_its_level_unless_that_swallows_b, 0, 3);
    tcase_add_loop_test(tests, rounded_row_sums_count_as_zero, 0, 24);
    tcase_add_loop_test(tests, a_long_rounded_line_converges, 0, 4);
    tcase_add_loop_test(tests, many_rounded_parts_cost_few_iterations, 0, 4);
    tcase_add_loop_test(tests, a_long_time_step_is_definite_whatever_its_digits, 0, 6);
    tcase_add_test(tests, a_slight_negative_shift_is_no_rounding);
    tcase_add_loop_test(tests, a_slight_tie_to_the_ground_is_no_rounding, 0, 2);
    tcase_add_loop_test(tests, the_level_suits_a_stiff_inclusion, 0, 2);
    tcase_add_loop_test(tests, weak_links_get_further_iterations_or_a_warning, 0, 6);
}
