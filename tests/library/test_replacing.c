/* A preconditioner that fails, or has gone stale, gives way in the middle of a solve. */
#include "solving.h"

enum { SIDE = 80 };

/* A square, fixed at one wall, whose conductance is `inside` in the rows from `first` to `end`. */
static struct model layered(int first, int end, double inside)
{
    seed_random(0);
    const struct model even = lattice_model((struct lattice){{SIDE, SIDE, 1}, .closed = true});
    struct model model = empty_model(even.n, even.count);
    for (const struct pair *p = even.pairs; p < even.pairs + even.count; p++)
        couple(&model, p->i, p->j, p->i / SIDE >= first && p->j / SIDE < end ? inside : 1);
    for (int i = 0; i < model.n; i += SIDE)
        model.diagonal[i] *= 2;
    return model;
}

static void update_keeping(cgsolve_solver *solver, const struct model *model)
{
    const cgsolve_matrix matrix = as_csr(model);
    MUST(cgsolve_solver_update(solver, &matrix, 1, &error));
}

START_TEST(a_stale_preconditioner_is_rebuilt_once)
{
    const struct model before = layered(20, 40, 1e3), after = layered(22, 42, 1e3);
    const struct request request = {_i % 2 ? CGSOLVE_MULTIGRID : CGSOLVE_AUTO, _i / 2};
    const int64_t fresh = solve(&after, request).result.iterations;
    cgsolve_solver *solver = solver_for(&before, request);
    update_keeping(solver, &after);
    const struct outcome first = solve_with(solver, &after, request);
    const struct outcome second = solve_with(solver, &after, request);
    cgsolve_solver_destroy(solver);

    assert_converges(&first, 3 * fresh + 4);
    ck_assert_uint_eq(first.result.warnings, CGSOLVE_PRECONDITIONER_REBUILT);
    assert_converges(&second, fresh);
    ck_assert_uint_eq(second.result.warnings, 0);
}
END_TEST

START_TEST(one_that_still_serves_is_kept)
{
    const struct model before = layered(20, 40, 1e3), after = layered(20, 40, 1.1e3);
    const struct request request = {_i ? CGSOLVE_AMG : CGSOLVE_MULTIGRID};
    cgsolve_solver *solver = solver_for(&before, request);
    const int64_t fresh = solve_with(solver, &before, request).result.iterations;
    update_keeping(solver, &after);
    const struct outcome outcome = solve_with(solver, &after, request);
    cgsolve_solver_destroy(solver);
    assert_converges(&outcome, 2 * fresh);
    ck_assert_uint_eq(outcome.result.warnings, 0);
}
END_TEST

START_TEST(one_kept_from_a_singular_matrix_serves_a_definite_one)
{
    struct model model = lattice_model((struct lattice){{50, 50, 1}, .closed = true});
    const struct request request = {CGSOLVE_MULTIGRID + _i};
    cgsolve_solver *solver = solver_for(&model, request);
    shift(&model, 0.01);
    model.b[0] += 100;
    update_keeping(solver, &model);
    const struct outcome outcome = solve_with(solver, &model, request);
    cgsolve_solver_destroy(solver);
    assert_converges(&outcome, 40);
}
END_TEST

START_TEST(auto_does_not_keep_jacobi_once_the_diagonal_has_lost_its_lead)
{
    struct model before = layered(0, 0, 1);
    const struct model after = layered(0, 0, 1);
    shift(&before, 10);
    const struct request request = {.guess = _i ? after.b : NULL};
    cgsolve_solver *solver = solver_for(&before, request);
    update_keeping(solver, &after);
    const struct outcome outcome = solve_with(solver, &after, request);
    cgsolve_solver_destroy(solver);
    assert_converges(&outcome, 45);
    ck_assert_int_eq(outcome.result.preconditioner, CGSOLVE_MULTIGRID);
    ck_assert_uint_eq(outcome.result.warnings, CGSOLVE_PRECONDITIONER_REBUILT);
}
END_TEST

/* The null vector alternates in sign, so every preconditioner fails on a b that has some of it. */
START_TEST(a_successor_that_fails_too_is_not_kept)
{
    struct model model = band_model(400, 1, 1, 0);
    for (int k = 0; k < model.count; k++)
        model.pairs[k].value *= -1;
    cgsolve_solver *solver = solver_for(&model, (struct request){0});
    const struct outcome failed = solve_with(solver, &model, (struct request){0});
    balance(&model);
    const struct outcome next = solve_with(solver, &model, (struct request){0});
    cgsolve_solver_destroy(solver);
    ck_assert_uint_ne(failed.result.warnings & CGSOLVE_PRECONDITIONER_CHANGED, 0);
    assert_converges(&next, 2);
}
END_TEST

/* Such a contrast lies beyond the range of the cycles' floats. */
static struct model beyond_float(void)
{
    return layered(0, 20, 1e80);
}

START_TEST(a_named_preconditioner_takes_the_blame_for_its_breakdown)
{
    const struct model model = beyond_float();
    const struct outcome outcome = solve(&model, (struct request){CGSOLVE_MULTIGRID, _i});
    ck_assert_str_eq(cgsolve_reason_name(outcome.result.reason), "preconditioner-failed");
}
END_TEST

START_TEST(auto_ends_with_the_very_solve_of_jacobi_and_remembers)
{
    const struct model model = beyond_float();
    double *guess = _i ? random_vector(model.n) : NULL;
    if (guess)
        memset(guess, 0, sizeof *guess * 20 * SIDE);
    const struct outcome jacobi = solve(&model, (struct request){CGSOLVE_JACOBI, .guess = guess});
    cgsolve_solver *solver = solver_for(&model, (struct request){0});
    const struct outcome first = solve_with(solver, &model, (struct request){.guess = guess});
    const struct outcome second = solve_with(solver, &model, (struct request){.guess = guess});
    cgsolve_solver_destroy(solver);

    assert_converges(&first, jacobi.result.iterations + 1200);
    ck_assert_uint_eq(first.result.warnings,
                      CGSOLVE_PRECONDITIONER_CHANGED | CGSOLVE_FINISHED_WITH_JACOBI);
    assert_same_values(first.x, jacobi.x, model.n);
    assert_same_bits(&model, &second, &jacobi);
}
END_TEST

/* Blocks of very different conductance, scaled to a unit diagonal. Constants are then not smooth
 * across the blocks' edges, as the structured cycle takes them to be. */
static struct model scaled_blocks(void)
{
    enum { WIDE = 200, BLOCK = 10 };
    const struct model even = lattice_model((struct lattice){{WIDE, WIDE, 1}, .closed = true});
    struct model model = empty_model(even.n, even.count);
    double *k = scratch(even.n, sizeof *k);
    for (int i = 0; i < even.n; i++) {
        const int corner = i / WIDE / BLOCK * BLOCK * WIDE + i % WIDE / BLOCK * BLOCK;
        k[i] = i == corner ? pow(10, -10 * uniform()) : k[corner];
    }
    for (const struct pair *p = even.pairs; p < even.pairs + even.count; p++)
        couple(&model, p->i, p->j, fmin(k[p->i], k[p->j]));
    model.diagonal[0] *= 2;
    for (struct pair *p = model.pairs; p < model.pairs + model.count; p++)
        p->value /= sqrt(model.diagonal[p->i] * model.diagonal[p->j]);
    for (int i = 0; i < model.n; i++)
        model.diagonal[i] = 1;
    return model;
}

START_TEST(auto_leaves_a_plateau_for_algebraic_multigrid_and_remembers)
{
    const struct model model = scaled_blocks();
    const struct request request = {.rtol = 1e-3};
    cgsolve_solver *solver = solver_for(&model, request);
    const struct outcome first = solve_with(solver, &model, request);
    const struct outcome second = solve_with(solver, &model, request);
    cgsolve_solver_destroy(solver);
    assert_converges(&first, 250);
    ck_assert_uint_eq(first.result.warnings, CGSOLVE_PRECONDITIONER_CHANGED);
    ck_assert_int_eq(first.result.preconditioner, CGSOLVE_AMG);
    assert_converges(&second, first.result.iterations - 1);
    ck_assert_uint_eq(second.result.warnings, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_loop_test(tests, a_stale_preconditioner_is_rebuilt_once, 0, 4);
    tcase_add_loop_test(tests, one_that_still_serves_is_kept, 0, 2);
    tcase_add_loop_test(tests, one_kept_from_a_singular_matrix_serves_a_definite_one, 0, 3);
    tcase_add_loop_test(tests, auto_does_not_keep_jacobi_once_the_diagonal_has_lost_its_lead, 0, 2);
    tcase_add_test(tests, a_successor_that_fails_too_is_not_kept);
    tcase_add_loop_test(tests, a_named_preconditioner_takes_the_blame_for_its_breakdown, 0, 2);
    tcase_add_loop_test(tests, auto_ends_with_the_very_solve_of_jacobi_and_remembers, 0, 2);
    tcase_add_test(tests, auto_leaves_a_plateau_for_algebraic_multigrid_and_remembers);
}
