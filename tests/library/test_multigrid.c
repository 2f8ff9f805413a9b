#include <stdio.h>

#include "solving.h"

static struct lattice random_lattice(int longest)
{
    struct lattice lattice = {{2 + below(longest), 2 + below(longest), 1 + below(longest)},
                              .box = below(2),
                              .closed = below(3) == 0};
    for (int axis = 0; axis < 3; axis++)
        lattice.periodic[axis] = lattice.side[axis] > 2 && below(3) == 0;
    lattice.closed |=
        lattice.periodic[0] && lattice.periodic[1] && (lattice.periodic[2] || lattice.side[2] == 1);
    return lattice;
}

START_TEST(any_grid_is_found_and_solved_in_a_few_cycles)
{
    seed_random(_i);
    const struct lattice lattice = random_lattice(17);
    const struct model model = lattice_model(lattice);
    const struct outcome outcome = solve(&model, (struct request){CGSOLVE_MULTIGRID});
    assert_converges(&outcome, 12);

    char sides[32];
    snprintf(sides, sizeof sides, "%d x %d ", lattice.side[0], lattice.side[1]);
    if (lattice.side[0] > 3 && lattice.side[1] > 3)
        ck_assert_msg(strstr(outcome.detail, sides) == outcome.detail, "%s is not %s",
                      outcome.detail, sides);
}
END_TEST

static void make_solid(struct model *model, int one_in)
{
    bool *solid = scratch(model->n, sizeof *solid);
    for (int i = 0; i < model->n; i++)
        solid[i] = below(one_in) == 0;
    cut_out(model, solid);
}

START_TEST(the_cycle_is_symmetric_and_positive)
{
    seed_random(_i);
    struct model model = lattice_model(random_lattice(20));
    if (_i % 2)
        make_solid(&model, 10);
    assert_symmetric_and_positive(&model, CGSOLVE_MULTIGRID, remove_mean);
}
END_TEST

/* Blobs, made by blurring noise, with thin necks and lone points between them. */
static bool *blobs(int side, int radius)
{
    const double *noise = random_vector(side * side);
    double mean = 0;
    for (int i = 0; i < side * side; i++)
        mean += noise[i] / (side * side);
    bool *solid = scratch((size_t)side * side, sizeof *solid);
    for (int i = 0; i < side * side; i++) {
        double sum = 0;
        for (int dy = 0; dy <= 2 * radius; dy++)
            for (int dx = 0; dx <= 2 * radius; dx++)
                sum += noise[(i / side + dy) % side * side + (i + dx) % side] - mean;
        solid[i] = sum > 0;
    }
    return solid;
}

START_TEST(the_cycle_is_positive_on_any_mask)
{
    seed_random(_i);
    struct model model = lattice_model((struct lattice){{128, 128, 1}, .constant = true});
    cut_out(&model, blobs(128, 2 + _i % 4));
    const struct outcome outcome = solve(&model, (struct request){CGSOLVE_MULTIGRID});
    assert_converges(&outcome, 9);
}
END_TEST

START_TEST(rows_of_the_identity_may_lie_beside_any_units)
{
    static const double units[] = {1, 1e-10, 1e12, 1e-25};
    struct model model = lattice_model((struct lattice){{40, 30, 7}, .box = _i % 2});
    scale_matrix(&model, units[_i / 2]);
    make_solid(&model, 20);
    const struct outcome outcome = solve(&model, (struct request){CGSOLVE_MULTIGRID});
    assert_converges(&outcome, 14);
}
END_TEST

START_TEST(a_strong_axis_is_halved_alone)
{
    static const int strides[] = {1, 36, 36 * 20};
    const struct model even = lattice_model((struct lattice){{36, 20, 24}, .closed = true});
    struct model model = empty_model(even.n, even.count);
    for (const struct pair *p = even.pairs; p < even.pairs + even.count; p++)
        couple(&model, p->i, p->j, -p->value * (p->j - p->i == strides[_i] ? 1000 : 1));
    remove_mean(&model);
    const struct outcome outcome = solve(&model, (struct request){0});
    assert_converges(&outcome, 10);
    ck_assert_int_eq(outcome.result.preconditioner, CGSOLVE_MULTIGRID);
}
END_TEST

START_TEST(auto_goes_on_with_jacobi_if_the_cycle_fails)
{
    struct model model = lattice_model((struct lattice){{40, 40, 1}});
    for (int i = 0; i < model.n; i++) /* far beyond the range of a float */
        model.diagonal[i] *= i % 40 < 20 ? 1e80 : 1;
    for (struct pair *p = model.pairs; p < model.pairs + model.count; p++)
        p->value *= p->i % 40 < 20 && p->j % 40 < 20 ? 1e80 : 1;
    const struct outcome outcome = solve(&model, (struct request){0});
    assert_converges(&outcome, 400);
    ck_assert_int_eq(outcome.result.preconditioner, CGSOLVE_JACOBI);
    ck_assert(outcome.result.warnings & CGSOLVE_FINISHED_WITH_JACOBI);
}
END_TEST

START_TEST(auto_takes_jacobi_where_the_diagonal_dominates)
{
    struct model dominant = lattice_model((struct lattice){{40, 40, 1}});
    shift(&dominant, 10);
    struct model scattered = scattered_model(500, 3);
    for (int i = 0; i < scattered.n; i++)
        scattered.diagonal[i] *= 1.1;
    const struct outcome outcome = solve(_i ? &scattered : &dominant, (struct request){0});
    ck_assert_int_eq(outcome.result.preconditioner, CGSOLVE_JACOBI);
    ck_assert_str_eq(outcome.detail, "the diagonal dominates");
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_loop_test(tests, any_grid_is_found_and_solved_in_a_few_cycles, 0, 100);
    tcase_add_loop_test(tests, the_cycle_is_symmetric_and_positive, 0, 20);
    tcase_add_loop_test(tests, the_cycle_is_positive_on_any_mask, 0, 100);
    tcase_add_loop_test(tests, rows_of_the_identity_may_lie_beside_any_units, 0, 8);
    tcase_add_loop_test(tests, a_strong_axis_is_halved_alone, 0, 3);
    tcase_add_test(tests, auto_goes_on_with_jacobi_if_the_cycle_fails);
    tcase_add_loop_test(tests, auto_takes_jacobi_where_the_diagonal_dominates, 0, 2);
}
