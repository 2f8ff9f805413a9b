/* Hard systems get a true answer or the right reason. `solve` itself checks every claim made. */
#include "solving.h"

static void assert_ends(const struct outcome *outcome, cgsolve_reason reason, const char *word)
{
    ck_assert_str_eq(cgsolve_reason_name(outcome->result.reason), cgsolve_reason_name(reason));
    ck_assert_msg(strstr(outcome->result.explanation, word), "%s", outcome->result.explanation);
}

/* D A D, for a random diagonal D that spans this many powers of ten. */
static void mix_units(struct model *model, double decades)
{
    double *d = random_vector(model->n);
    for (int i = 0; i < model->n; i++) {
        d[i] = pow(10, decades * d[i]);
        model->diagonal[i] *= d[i] * d[i];
    }
    for (struct pair *pair = model->pairs; pair < model->pairs + model->count; pair++)
        pair->value *= d[pair->i] * d[pair->j];
}

START_TEST(converged_is_never_false_and_auto_never_loses_to_jacobi)
{
    seed_random(_i);
    const struct lattice lattice = {{34 + below(9), 3 + below(6), 1 + 2 * below(3)},
                                    {below(2), below(2)},
                                    below(2),
                                    .closed = below(2)};
    struct model model = below(2) ? lattice_model(lattice) : band_model(300, 1 + below(50), 0.5, 0);
    if (below(2))
        shift(&model, (below(4) ? 1 : -1) * pow(10, -12 * uniform()));
    if (below(2))
        mix_units(&model, 4 * uniform());
    scale_matrix(&model, (below(2) ? 1 : -1) * pow(10, 200 * uniform() - 100));

    struct request request = {CGSOLVE_NONE, below(2), pow(10, -18 * uniform()),
                              .guess = below(4) ? NULL : random_vector(model.n)};
    solve(&model, request);
    request.preconditioner = CGSOLVE_JACOBI;
    const struct outcome jacobi = solve(&model, request);
    request.preconditioner = CGSOLVE_AUTO;
    const struct outcome chosen = solve(&model, request);
    if (jacobi.result.reason == CGSOLVE_CONVERGED)
        assert_converges(&chosen, INT64_MAX);
}
END_TEST

static const struct lattice small = {{23, 19, 1}}, closed = {{23, 19, 1}, .closed = true};

START_TEST(a_singular_system_is_solved_if_it_can_be)
{
    struct model model = lattice_model(closed);
    struct request request = {_i % 5, _i / 5};
    const struct outcome consistent = solve(&model, request);
    assert_converges(&consistent, 400);

    request.rtol = 1e-25;
    const struct outcome too_tight = solve(&model, request);
    assert_ends(&too_tight, CGSOLVE_STAGNATED, "");
    ck_assert_double_le(too_tight.result.relative_residual, 1e-12);
}
END_TEST

/* The null vector alternates in sign, so the row sums do not show it. */
START_TEST(an_inconsistent_system_ends_early_near_its_best)
{
    struct model model = lattice_model(closed);
    for (int k = 0; k < model.count; k++)
        model.pairs[k].value *= -1;
    for (int i = 0; i < model.n; i++)
        model.b[i] = (model.b[i] + 1e-6) * (i % 2 ? -1 : 1);
    const struct outcome outcome = solve(&model, (struct request){_i % 3, _i / 3});
    ck_assert_int_ne(outcome.result.reason, CGSOLVE_CONVERGED);
    ck_assert_msg(strstr(outcome.result.explanation, "singular"), "%s", outcome.result.explanation);
    ck_assert_int_le(outcome.result.iterations, 3000);
    ck_assert_double_le(outcome.result.relative_residual, 1e-3);
}
END_TEST

START_TEST(an_indefinite_system_is_named)
{
    struct model model = lattice_model(small);
    shift(&model, -1);
    const struct outcome outcome = solve(&model, (struct request){_i % 4, _i / 4});
    assert_ends(&outcome, CGSOLVE_NOT_POSITIVE_DEFINITE, "indefinite");
    ck_assert_int_le(outcome.result.iterations, 100);
}
END_TEST

START_TEST(a_badly_scaled_matrix_is_not_called_singular)
{
    struct model model = lattice_model(small);
    model.diagonal[100] = 1e22;
    const struct outcome outcome = solve(&model, (struct request){_i});
    assert_converges(&outcome, 3000);
}
END_TEST

START_TEST(an_empty_row_is_solved_where_b_is_zero)
{
    struct model model = band_model(50, 1, 1, 1);
    model.n = 51; /* there is room for one more */
    const struct outcome outcome = solve(&model, (struct request){_i});
    assert_converges(&outcome, 60);
    ck_assert_double_eq(outcome.x[50], 0);
}
END_TEST

START_TEST(a_solution_beyond_double_is_overflow)
{
    struct model model = lattice_model(small);
    scale_matrix(&model, 1e-200);
    model.b[7] = 1e200;
    const struct outcome outcome = solve(&model, (struct request){_i});
    assert_ends(&outcome, CGSOLVE_OVERFLOW, "range");
}
END_TEST

START_TEST(a_residual_too_small_to_square_is_not_zero)
{
    struct model model = empty_model(2, 0);
    shift(&model, 3);
    model.b[0] = 3;
    model.b[1] = 0x1p-700;
    const struct outcome outcome = solve(&model, (struct request){CGSOLVE_NONE, .rtol = 1e-300});
    assert_ends(&outcome, CGSOLVE_STAGNATED, "rounding");
    ck_assert_double_eq(outcome.result.residual_norm, 0x1p-754);
}
END_TEST

START_TEST(guesses)
{
    const struct model model = lattice_model(small);
    const struct outcome first = solve(&model, (struct request){0});
    const struct outcome again = solve(&model, (struct request){.guess = first.x});
    assert_converges(&again, 0);
    assert_same_values(again.x, first.x, model.n);

    first.x[3] = 1e100;
    const struct outcome far = solve(&model, (struct request){CGSOLVE_NONE, .guess = first.x});
    assert_converges(&far, 3000);
    first.x[3] = 1e300;
    const struct outcome wild = solve(&model, (struct request){.guess = first.x});
    assert_converges(&wild, 1);
    ck_assert_uint_eq(wild.result.warnings, CGSOLVE_GUESS_DROPPED);
}
END_TEST

/* The small entry of b underflows in the solve's units, where the residual is then exactly 0. */
START_TEST(an_entry_of_b_that_underflows_is_not_lost_in_silence)
{
    struct model model = empty_model(4, 2);
    couple(&model, 0, 1, 1);
    couple(&model, 2, 3, 1);
    shift(&model, 1);
    model.b[0] = model.b[1] = 0x1p700;
    model.b[2] = model.b[3] = 0x1p-700;
    cgsolve_solver *solver = solver_for(&model, (struct request){CGSOLVE_NONE});
    const cgsolve_solve_options exactly = {sizeof exactly, .max_iterations = 100};
    cgsolve_result result = {sizeof result};
    MUST(cgsolve_solve(solver, model.b, scratch(4, sizeof(double)), &exactly, &result, &error));
    cgsolve_solver_destroy(solver);
    ck_assert_int_eq(result.reason, CGSOLVE_STAGNATED);
    ck_assert_double_ge(result.residual_norm, 0x1p-700);
}
END_TEST

START_TEST(single_precision_meets_the_tolerance_or_hands_over)
{
    const struct request request = {CGSOLVE_NONE, CGSOLVE_SINGLE, 1e-12};
    const struct model easy = lattice_model(small);
    const struct outcome alone = solve(&easy, request);
    assert_converges(&alone, 400);
    ck_assert_int_eq(alone.result.precision, CGSOLVE_SINGLE);

    const struct model hard = band_model(200, 1, 1, 1e-8);
    const struct outcome helped =
        solve(&hard, (struct request){CGSOLVE_NONE, CGSOLVE_SINGLE, 1e-6});
    assert_converges(&helped, 8000);
    ck_assert_int_eq(helped.result.precision, CGSOLVE_DOUBLE);
    ck_assert_uint_eq(helped.result.warnings, CGSOLVE_FINISHED_IN_DOUBLE);
}
END_TEST

START_TEST(the_estimates_match_exact_values)
{
    const int side = 20 + 15 * _i;
    const struct model model = lattice_model((struct lattice){{side, side, 1}, .constant = true});
    const struct outcome exact = solve(&model, (struct request){.rtol = 1e-12});
    const struct outcome rough = solve(&model, (struct request){CGSOLVE_NONE, .rtol = 1e-6});
    const double condition = pow(tan(M_PI / 2 / (side + 1)), -2);
    ck_assert_double_eq_tol(rough.estimates.condition, condition, 0.01 * condition);

    double error = 0, energy = 0;
    for (int i = 0; i < model.n; i++) {
        error += model.diagonal[i] * pow(rough.x[i] - exact.x[i], 2);
        energy += exact.x[i] * model.b[i];
    }
    for (const struct pair *p = model.pairs; p < model.pairs + model.count; p++)
        error += 2 * p->value * (rough.x[p->i] - exact.x[p->i]) * (rough.x[p->j] - exact.x[p->j]);
    ck_assert_double_eq_tol(log2(rough.estimates.energy_error / sqrt(error / energy)), 0, 1);
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_loop_test(tests, converged_is_never_false_and_auto_never_loses_to_jacobi, 0, 60);
    tcase_add_loop_test(tests, a_singular_system_is_solved_if_it_can_be, 0, 10);
    tcase_add_loop_test(tests, an_inconsistent_system_ends_early_near_its_best, 0, 6);
    tcase_add_loop_test(tests, an_indefinite_system_is_named, 0, 8);
    tcase_add_loop_test(tests, a_badly_scaled_matrix_is_not_called_singular, 0, 5);
    tcase_add_loop_test(tests, an_empty_row_is_solved_where_b_is_zero, 0, 5);
    tcase_add_loop_test(tests, a_solution_beyond_double_is_overflow, 0, 5);
    tcase_add_test(tests, a_residual_too_small_to_square_is_not_zero);
    tcase_add_test(tests, guesses);
    tcase_add_test(tests, an_entry_of_b_that_underflows_is_not_lost_in_silence);
    tcase_add_test(tests, single_precision_meets_the_tolerance_or_hands_over);
    tcase_add_loop_test(tests, the_estimates_match_exact_values, 0, 4);
}
