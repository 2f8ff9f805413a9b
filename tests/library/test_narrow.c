/* Grids that are large enough for a narrow hierarchy, and for CG in mixed precision. */
#include "solver/api/solver.h"
#include "solver/preconditioners/multigrid/multigrid.h"
#include "solving.h"

static const struct request multigrid = {CGSOLVE_MULTIGRID};

typedef double coupling_factor(const struct lattice *lattice, const struct pair *pair);

static struct model changed(struct lattice lattice, coupling_factor *factor)
{
    struct model model = lattice_model(lattice);
    for (struct pair *p = model.pairs; factor && p < model.pairs + model.count; p++) {
        const double more = -p->value * (factor(&lattice, p) - 1);
        p->value -= more;
        model.diagonal[p->i] += more;
        model.diagonal[p->j] += more;
    }
    return model;
}

static double stiff_along_z(const struct lattice *lattice, const struct pair *pair)
{
    return pair->j - pair->i == lattice->side[0] * (lattice->side[2] > 1 ? lattice->side[1] : 1)
               ? 100
               : 1;
}

#define STIFFNESS_ALONG_X 5.6

static double stiff_along_x(UNUSED const struct lattice *lattice, const struct pair *pair)
{
    return pair->j - pair->i == 1 ? STIFFNESS_ALONG_X : 1;
}

static double stiff_across_lines(const struct lattice *lattice, const struct pair *pair)
{
    return (pair->j - pair->i) % lattice->side[0] == 0 ? 1e4 : 1;
}

static bool is_in_block(const int *side, int i)
{
    return (i % side[0] / 7 + i / side[0] % side[1] / 5 + i / side[0] / side[1] / 3) % 4 == 0;
}

static double in_blocks(const struct lattice *lattice, const struct pair *pair)
{
    return is_in_block(lattice->side, pair->i) && is_in_block(lattice->side, pair->j) ? 30 : 1;
}

/* Solid points, some of which leave a fluid one with no neighbours. */
static struct model masked(struct model model)
{
    bool *solid = scratch(model.n, sizeof *solid);
    for (int i = 0; i < model.n; i++)
        solid[i] = below(i < model.n / 4 ? 2 : 9) == 0;
    cut_out(&model, solid);
    return model;
}

enum { MARCHES = USE_QUADS | USE_MARCHING };

static const struct {
    struct lattice lattice;
    unsigned open; /* the rewrites that it gives a chance to */
    coupling_factor *factor;
    bool masked;
} grids[] = {
    {{{33, 27, 17}}, MARCHES},
    {{{85, 49, 9}}, MARCHES, in_blocks},
    {{{35, 24, 15}}, MARCHES, .masked = true},
    {{{31, 2, 139}, .closed = true}, MARCHES},
    {{{18, 23, 25}, {false, true}}, MARCHES, stiff_along_z},
    {{{84, 26, 18}, {true, true, true}, .closed = true}, MARCHES},
    {{{32, 21, 19}, {false, true, true}}, USE_QUADS},
    {{{37, 21, 19}, {true}}, 0},
    {{{33, 17, 29}, .constant = true}, MARCHES | USE_REPEATS},
    {{{21, 22, 23}, .box = true, .constant = true}, USE_QUADS | USE_REPEATS},
    {{{301, 41, 1}}, MARCHES | USE_PATCHES, in_blocks},
    {{{131, 157, 1}}, MARCHES | USE_PATCHES, .masked = true},
    {{{264, 40, 1}, {true, true}, .closed = true}, MARCHES | USE_PATCHES},
    {{{101, 100, 1}}, MARCHES, stiff_along_z},
    {{{134, 150, 1}, .box = true}, USE_QUADS | USE_PATCHES},
};

static struct model grid_model(int number)
{
    seed_random(number);
    const struct model model = changed(grids[number].lattice, grids[number].factor);
    return grids[number].masked ? masked(model) : model;
}

static const struct preconditioner *preconditioner_of(const cgsolve_solver *solver)
{
    return &solver->current->setup.m;
}

START_TEST(no_fast_path_changes_a_bit)
{
    static const unsigned variants[] = {
        USE_FMA | USE_QUADS | USE_REPEATS | USE_LINES,
        USE_FMA | USE_AVX512 | USE_PATCHES | USE_COARSE_LEVELS | USE_GRAPHS | USE_LINES,
        USE_FMA | USE_MARCHING | USE_TILES,
        USE_FMA | USE_DIAGONALS | MARCHES | USE_REPEATS | USE_GRAPHS,
    };
    const struct model model = grid_model(_i);
    struct request request = {CGSOLVE_MULTIGRID, .rtol = 1e-6};
    const struct outcome plain = solve_plainly(&model, request);
    assert_converges(&plain, 14);

    const unsigned on_gpu = USE_QUADS | USE_MARCHING | USE_PATCHES;
    for (int k = 0; k < COUNT(variants); k++) {
        unsigned used = 0;
        const struct outcome outcome = solve_using(variants[k], &model, request, &used);
        assert_same_bits(&model, &plain, &outcome);
        const unsigned expected =
            variants[k] & grids[_i].open & (test_device->gpu < 0 ? ~on_gpu : ~0U);
        ck_assert_msg((used & expected) == expected, "set %d: %#x ran, not %#x", k, used, expected);
    }
}
END_TEST

START_TEST(narrow_storage_costs_hardly_an_iteration)
{
    const struct model model = grid_model(_i);
    cgsolve_solver *solver = solver_for(&model, multigrid);
    ck_assert(preconditioner_of(solver)->split);
    const struct outcome narrow = solve_with(solver, &model, multigrid);
    ck_assert(replacer_of(solver).replace(solver, WIDER));
    ck_assert(!preconditioner_of(solver)->narrow);
    const struct outcome wide = solve_with(solver, &model, multigrid);
    cgsolve_solver_destroy(solver);
    assert_converges(&wide, 20);
    assert_converges(&narrow, wide.result.iterations + 2);
    ck_assert_uint_eq(narrow.result.warnings, 0);
}
END_TEST

START_TEST(the_narrow_cycle_is_symmetric_and_positive)
{
    struct model model = grid_model(_i);
    assert_symmetric_and_positive(&model, CGSOLVE_MULTIGRID, remove_mean);
}
END_TEST

/* A constant coefficient rounds the same way in every row, so the float r drifts smoothly. */
START_TEST(a_replacement_after_much_drift_costs_no_more_than_a_restart)
{
    enum { SIDE = 128 };
    struct model model =
        changed((struct lattice){{SIDE, SIDE, 1}, .constant = true}, stiff_along_x);
    for (int i = 0; i < model.n; i++)
        model.diagonal[i] = 2 * (1 + STIFFNESS_ALONG_X);
    scale_matrix(&model, 1 + _i / 10.0);
    for (int i = 0; i < model.n; i++)
        model.b[i] = cos(3.0 * i / model.n) + (double)(i % SIDE) / SIDE;
    const struct outcome outcome = solve(&model, (struct request){CGSOLVE_MULTIGRID, .rtol = 1e-9});
    assert_converges(&outcome, 10);
}
END_TEST

START_TEST(odd_periodic_sides_do_not_mislead_the_choice_of_axes)
{
    const struct lattice torus = {{129, 129, 1}, {true, true}, .closed = true, .constant = true};
    const struct model model = changed(torus, stiff_across_lines);
    const struct outcome outcome = solve(&model, multigrid);
    assert_converges(&outcome, 16);
}
END_TEST

static double far_stiffer(UNUSED const struct lattice *lattice, const struct pair *pair)
{
    return pair->i < 3000 ? 1e7 : 1;
}

static double some_pushing(UNUSED const struct lattice *lattice, const struct pair *pair)
{
    return pair->j - pair->i == 1 ? -0.1 : 1;
}

START_TEST(an_unsafe_matrix_is_stored_wide)
{
    struct model model =
        changed((struct lattice){{100, 100, 1}, .box = true}, _i == 0 ? far_stiffer : some_pushing);
    if (_i == 2) /* rounding then hides the positive entries from the matrix's own survey */
        model.diagonal[5050] *= 1 - 1e-7;
    cgsolve_solver *solver = solver_for(&model, multigrid);
    ck_assert(!preconditioner_of(solver)->narrow);
    const struct outcome outcome = solve_with(solver, &model, (struct request){.rtol = 1e-6});
    cgsolve_solver_destroy(solver);
    assert_converges(&outcome, 20);
}
END_TEST

START_TEST(a_narrow_cycle_that_fails_gives_way_for_that_solve)
{
    const struct model model = grid_model(0);
    const struct request request = {_i ? CGSOLVE_MULTIGRID : CGSOLVE_AUTO};
    const struct outcome sound = solve(&model, request);
    cgsolve_solver *solver = solver_for(&model, request);
    const struct multigrid *mg = preconditioner_of(solver)->own;
    const struct stencil *finest = &mg->hierarchy->levels->a;
    queue_zero(&solver->queue, finest->scale, finest->n * sizeof(uint16_t));
    const struct outcome rescued = solve_with(solver, &model, request);
    const struct outcome next = solve_with(solver, &model, request);
    cgsolve_solver_destroy(solver);

    assert_converges(&rescued, 100);
    ck_assert_int_eq(rescued.result.preconditioner, CGSOLVE_MULTIGRID);
    ck_assert_uint_eq(rescued.result.warnings, 0);
    assert_same_bits(&model, &sound, &next);
}
END_TEST

static double slightly(UNUSED const struct lattice *lattice, const struct pair *pair)
{
    return pair->i % 2 ? 1.1 : 1;
}

/* With a link that the grid lacks, CG must multiply by the stored matrix. */
START_TEST(a_kept_cycle_serves_the_new_matrix)
{
    const bool leaves_grid = _i % 2;
    const struct lattice lattice = {{100 + _i / 2, 100, 1}};
    seed_random(0);
    const struct model before = lattice_model(lattice);
    seed_random(0);
    struct model after = changed(lattice, slightly);
    if (leaves_grid)
        couple(&after, 17, 5000, 0.01);

    cgsolve_solver *solver = solver_for(&before, multigrid);
    const cgsolve_matrix matrix = as_csr(&after);
    MUST(cgsolve_solver_update(solver, &matrix, 1, &error));
    ck_assert_int_eq(preconditioner_of(solver)->split == NULL, leaves_grid);
    const struct outcome outcome = solve_with(solver, &after, multigrid);
    cgsolve_solver_destroy(solver);
    assert_converges(&outcome, 11);
    ck_assert_uint_eq(outcome.result.warnings, 0);
}
END_TEST

/* One link across the ends of a line: to its own start, or to that of the next. */
START_TEST(an_entry_that_the_sample_misses_is_found)
{
    enum { SIDE = 400, LINE = 123 * SIDE };
    struct model model = lattice_model((struct lattice){{SIDE, SIDE, 1}});
    couple(&model, _i ? LINE + SIDE - 1 : LINE, _i ? LINE + SIDE : LINE + SIDE - 1, 1);
    const struct outcome outcome = solve(&model, multigrid);
    assert_converges(&outcome, 20);
    ck_assert_ptr_nonnull(strstr(outcome.detail, "periodic"));
}
END_TEST

START_TEST(a_solve_that_is_cut_short_keeps_every_step)
{
    const struct model model = grid_model(1);
    const struct outcome whole = solve(&model, multigrid);
    for (int limit = 1; limit < whole.result.iterations; limit++) {
        const struct outcome part =
            solve(&model, (struct request){CGSOLVE_MULTIGRID, .max_iterations = limit});
        ck_assert_int_eq(part.result.iterations, limit);
        ck_assert_double_eq_tol(part.history[limit] / whole.history[limit], 1, 0.1);
    }
}
END_TEST

START_TEST(single_precision_takes_the_default_way)
{
    const struct model model = _i == 0   ? grid_model(0)
                               : _i == 1 ? lattice_model((struct lattice){{50, 50, 1}})
                                         : band_model(2000, 3, 1, 1e-3);
    const struct outcome usual = solve(&model, (struct request){0});
    const struct outcome single = solve(&model, (struct request){.precision = CGSOLVE_SINGLE});
    ck_assert_int_eq(single.result.iterations, usual.result.iterations);
    assert_same_values(single.x, usual.x, model.n);
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_loop_test(tests, no_fast_path_changes_a_bit, 0, COUNT(grids));
    tcase_add_loop_test(tests, narrow_storage_costs_hardly_an_iteration, 0, COUNT(grids));
    tcase_add_loop_test(tests, the_narrow_cycle_is_symmetric_and_positive, 0, COUNT(grids));
    tcase_add_loop_test(tests, a_replacement_after_much_drift_costs_no_more_than_a_restart, 0, 10);
    tcase_add_test(tests, odd_periodic_sides_do_not_mislead_the_choice_of_axes);
    tcase_add_loop_test(tests, an_unsafe_matrix_is_stored_wide, 0, 3);
    tcase_add_loop_test(tests, a_narrow_cycle_that_fails_gives_way_for_that_solve, 0, 2);
    tcase_add_loop_test(tests, a_kept_cycle_serves_the_new_matrix, 0, 4);
    tcase_add_loop_test(tests, an_entry_that_the_sample_misses_is_found, 0, 2);
    tcase_add_test(tests, a_solve_that_is_cut_short_keeps_every_step);
    tcase_add_loop_test(tests, single_precision_takes_the_default_way, 0, 3);
}
