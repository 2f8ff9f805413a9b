/* Rows that give their unknowns outright, in each way that people write them. */
#include <float.h>

#include "solving.h"

enum { SIDE = 40 };

static bool is_fixed(int i)
{
    return i < SIDE || i % 97 == 0;
}

static double fixed_value(int i)
{
    return 1 + i % 7;
}

static struct model closed_square(double conductance)
{
    seed_random(1);
    struct model model = lattice_model((struct lattice){{SIDE, SIDE, 1}, .closed = true});
    scale_matrix(&model, conductance);
    for (int i = 0; i < model.n; i++)
        model.b[i] *= conductance;
    return model;
}

static struct model with_pivots(struct model model, double pivot)
{
    for (int i = 0; i < model.n; i++)
        if (is_fixed(i)) {
            model.diagonal[i] = pivot;
            model.b[i] = pivot * fixed_value(i);
        }
    return model;
}

static struct model with_columns_cleared(struct model model)
{
    for (struct pair *p = model.pairs; p < model.pairs + model.count; p++) {
        if (is_fixed(p->i) != is_fixed(p->j))
            model.b[is_fixed(p->i) ? p->j : p->i] -=
                p->value * fixed_value(is_fixed(p->i) ? p->i : p->j);
        if (is_fixed(p->i) || is_fixed(p->j))
            p->value = 0;
    }
    return model;
}

static const double *exact_solution(void)
{
    const struct model model = with_pivots(with_columns_cleared(closed_square(1)), 1);
    return solve(&model, (struct request){CGSOLVE_CHOLESKY, .rtol = 1e-14}).x;
}

static void assert_near_exact(const double *x)
{
    const double *exact = exact_solution();
    for (int i = 0; i < SIDE * SIDE; i++)
        ck_assert_double_eq_tol(x[i], exact[i], is_fixed(i) ? 1e-10 : 1e-5);
}

static int64_t most_iterations(int preconditioner)
{
    return preconditioner == CGSOLVE_NONE || preconditioner == CGSOLVE_JACOBI ? 400 : 20;
}

START_TEST(lone_rows_may_have_any_sign_and_size)
{
    static const double units[][2] = {
        {1e-15, 1}, {-1, 1}, {1e12, 1}, {1, -1e-200}, {1e-150, 1e150}};
    const double *unit = units[_i / 6];
    const struct model model = with_pivots(with_columns_cleared(closed_square(unit[0])), unit[1]);
    const struct outcome outcome = solve(&model, (struct request){_i % 6, _i / 6 % 2});
    assert_converges(&outcome, most_iterations(_i % 6));
    assert_near_exact(outcome.x);
    ck_assert_uint_eq(outcome.result.warnings, 0);
}
END_TEST

START_TEST(a_penalty_costs_nothing)
{
    static const double penalties[] = {1e12, 1e20, 1e36, -1e300};
    const struct model model = with_pivots(closed_square(1), penalties[_i / 6]);
    const struct outcome outcome = solve(&model, (struct request){_i % 6});
    assert_converges(&outcome, most_iterations(_i % 6));
    assert_near_exact(outcome.x);
    ck_assert_uint_eq(outcome.result.warnings, 0);

    const struct outcome again = solve(&model, (struct request){_i % 6, .guess = outcome.x});
    assert_converges(&again, 0);
    assert_same_values(again.x, outcome.x, model.n);
}
END_TEST

START_TEST(penalty_rows_may_touch_each_other)
{
    struct model model = with_pivots(closed_square(1), 2e10);
    for (int i = 0; i < model.n; i++)
        model.b[i] = !is_fixed(i);
    const struct outcome outcome = solve(&model, (struct request){.rtol = 1e-12});
    assert_converges(&outcome, 20);
}
END_TEST

/* It is too mild to be set aside, and its rows still make up nearly all of |b|. */
START_TEST(a_mild_penalty_does_not_swamp_the_other_rows)
{
    const struct model model = with_pivots(closed_square(1), 1e8);
    const struct outcome outcome = solve(&model, (struct request){_i ? CGSOLVE_JACOBI : 0});
    assert_converges(&outcome, 600);
    const double *exact = exact_solution();
    for (int i = 0; i < model.n; i++)
        ck_assert_double_eq_tol(outcome.x[i], exact[i], 1e-4);
}
END_TEST

START_TEST(rows_that_miss_their_own_tolerance_are_warned_of)
{
    const struct model model = with_pivots(with_columns_cleared(closed_square(1e-20)), 1);
    const struct outcome outcome = solve(&model, (struct request){.rtol = 1e-20});
    assert_converges(&outcome, 30);
    ck_assert_uint_eq(outcome.result.warnings, CGSOLVE_SWAMPED_RHS);
}
END_TEST

START_TEST(every_layout_finds_the_same_rows)
{
    struct model model = with_pivots(closed_square(1), 1e13);
    if (_i % 2)
        model = with_columns_cleared(model);
    if (_i / 2)
        model = shuffled(&model);
    const struct outcome first = solve(&model, (struct request){0});
    for (int format = CGSOLVE_DIAGONALS; format <= CGSOLVE_COO; format++)
        for (int triangle = CGSOLVE_BOTH; triangle <= CGSOLVE_LOWER; triangle++) {
            const cgsolve_matrix matrix =
                describe(&model, (cgsolve_matrix){.format = format, .triangle = triangle});
            const struct outcome outcome = solve(&model, (struct request){.matrix = &matrix});
            assert_same_bits(&model, &first, &outcome);
        }
}
END_TEST

static cgsolve_matrix with_rows_replaced(const struct model *model)
{
    const cgsolve_matrix matrix = describe(model, (cgsolve_matrix){.format = CGSOLVE_COO});
    const int32_t *rows = matrix.rows, *columns = matrix.columns;
    for (int64_t k = 0; k < matrix.entries; k++)
        if (is_fixed(rows[k]) && rows[k] != columns[k])
            ((double *)matrix.values)[k] = 0;
    return matrix;
}

static double residual_norm(const cgsolve_matrix *coo, const double *b, const double *x)
{
    const int32_t *rows = coo->rows, *columns = coo->columns;
    long double *product = scratch(coo->n, sizeof *product), squares = 0;
    for (int64_t k = 0; k < coo->entries; k++)
        product[rows[k]] += (long double)((const double *)coo->values)[k] * x[columns[k]];
    for (int i = 0; i < coo->n; i++)
        squares += (b[i] - product[i]) * (b[i] - product[i]);
    return (double)sqrtl(squares);
}

START_TEST(columns_may_be_left_as_they_are)
{
    static const double conductances[] = {1, -1e-12, 1e5};
    const struct model model = with_pivots(closed_square(conductances[_i / 6]), 1);
    const cgsolve_matrix matrix = with_rows_replaced(&model);
    cgsolve_solver *solver = solver_for(&model, (struct request){_i % 6, .matrix = &matrix});
    double *x = scratch(model.n, sizeof *x);
    cgsolve_result result = {sizeof result};
    MUST(cgsolve_solve(solver, model.b, x, NULL, &result, &error));
    cgsolve_solver_destroy(solver);

    ck_assert_int_eq(result.reason, CGSOLVE_CONVERGED);
    ck_assert_int_le(result.iterations, most_iterations(_i % 6));
    assert_near_exact(x);
    const double truth = residual_norm(&matrix, model.b, x);
    ck_assert_double_eq_tol(result.residual_norm, truth, 1e-3 * truth);
    ck_assert_double_le(result.relative_residual, 1e-8);
}
END_TEST

static cgsolve_matrix as_csc_with_zeros(const struct model *model, bool in_rows)
{
    const cgsolve_matrix matrix = describe(model, (cgsolve_matrix){.format = CGSOLVE_CSC});
    const int32_t *rows = matrix.rows, *pointers = matrix.pointers;
    for (int j = 0; j < model->n; j++)
        for (int k = pointers[j]; k < pointers[j + 1]; k++)
            if (rows[k] != j && is_fixed(in_rows ? rows[k] : j))
                ((double *)matrix.values)[k] = 0;
    return matrix;
}

START_TEST(compressed_columns_are_not_taken_for_rows)
{
    const struct model model = with_pivots(closed_square(1), 1);
    const cgsolve_matrix matrices[] = {with_rows_replaced(&model), as_csc_with_zeros(&model, true),
                                       as_csc_with_zeros(&model, false)};
    double *x[2];
    for (int k = 0; k < 2; k++) {
        cgsolve_solver *solver = solver_for(&model, (struct request){.matrix = &matrices[k]});
        x[k] = scratch(model.n, sizeof *x[k]);
        MUST(cgsolve_solve(solver, model.b, x[k], NULL, NULL, &error));
        cgsolve_solver_destroy(solver);
    }
    assert_same_values(x[1], x[0], model.n);

    cgsolve_solver *solver = NULL;
    ck_assert_int_eq(cgsolve_solver_create(test_device, &matrices[2], NULL, &solver, NULL),
                     CGSOLVE_NOT_SYMMETRIC);
}
END_TEST

START_TEST(the_other_rows_must_still_be_symmetric)
{
    const struct model model = with_pivots(closed_square(1), 1);
    const cgsolve_matrix matrix = with_rows_replaced(&model);
    ((double *)matrix.values)[matrix.entries - 1] *= 2;
    cgsolve_solver *solver = NULL;
    cgsolve_error error;
    ck_assert_int_eq(cgsolve_solver_create(test_device, &matrix, NULL, &solver, &error),
                     CGSOLVE_NOT_SYMMETRIC);
    ck_assert_msg(strstr(error.message, "A(1598, 1599)"), "%s", error.message);
}
END_TEST

START_TEST(a_diagonal_matrix_takes_no_iteration_and_loses_no_entry)
{
    struct model model = empty_model(2, 0);
    shift(&model, 1);
    model.b[0] = 1e200;
    model.b[1] = 1e-200;
    const struct outcome outcome = solve(&model, (struct request){.rtol = DBL_MIN});
    assert_converges(&outcome, 0);
    assert_same_values(outcome.x, model.b, 2);
}
END_TEST

START_TEST(a_known_value_beyond_double_is_overflow)
{
    struct model model = with_pivots(with_columns_cleared(closed_square(1)), 1e-200);
    model.b[0] = 1e200;
    const struct outcome outcome = solve(&model, (struct request){0});
    ck_assert_int_eq(outcome.result.reason, CGSOLVE_OVERFLOW);
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_loop_test(tests, lone_rows_may_have_any_sign_and_size, 0, 30);
    tcase_add_loop_test(tests, a_penalty_costs_nothing, 0, 24);
    tcase_add_test(tests, penalty_rows_may_touch_each_other);
    tcase_add_loop_test(tests, a_mild_penalty_does_not_swamp_the_other_rows, 0, 2);
    tcase_add_test(tests, rows_that_miss_their_own_tolerance_are_warned_of);
    tcase_add_loop_test(tests, every_layout_finds_the_same_rows, 0, 4);
    tcase_add_loop_test(tests, columns_may_be_left_as_they_are, 0, 18);
    tcase_add_test(tests, compressed_columns_are_not_taken_for_rows);
    tcase_add_test(tests, the_other_rows_must_still_be_symmetric);
    tcase_add_test(tests, a_diagonal_matrix_takes_no_iteration_and_loses_no_entry);
    tcase_add_test(tests, a_known_value_beyond_double_is_overflow);
}
