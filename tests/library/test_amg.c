#include <stdlib.h>

#include "amg_models.h"
#include "kernels/multigrid/chebyshev.h"
#include "solver/api/solver.h"
#include "solver/preconditioners/amg/amg.h"
#include "solving.h"

static const struct {
    struct model (*make)(void);
    int most_iterations;
    const char *detail;
} kinds[] = {
    {shuffled_cube, 11, "levels"},
    {large_square, 16, "levels"},
    {jumps, 15, "levels"},
    {islands, 14, "levels"},
    {hubs, 12, "levels"},
    {no_geometry, 9, "levels"},
    {positive_couplings, 14, "levels"},
    {mixed_units, 12, "mixed units"},
    {beam, 32, "3 unknowns a node, with rotations"},
    {unseen_beam, 75, "3 unknowns a node"},
    {free_sheet, 16, "2 unknowns a node, with rotations"},
    {on_rollers, 25, "2 unknowns a node, with rotations"},
    {unseen_on_rollers, 29, "2 unknowns a node"},
    {on_penalties, 26, "2 unknowns a node, with rotations"},
    {tiny, 2, "1 level"},
};
enum { FIRST_OF_BLOCKS = 8 };

static struct model model_of_kind(int kind)
{
    seed_random(kind);
    return kinds[kind].make();
}

START_TEST(each_kind_takes_few_cycles_with_the_bits_of_one_thread)
{
    const struct model model = model_of_kind(_i);
    const struct outcome outcome = solve(&model, (struct request){CGSOLVE_AMG});
    assert_converges(&outcome, kinds[_i].most_iterations);
    ck_assert_str_eq(outcome.detail + strlen(outcome.detail) - strlen(kinds[_i].detail),
                     kinds[_i].detail);
    ck_assert_uint_eq(outcome.result.warnings & ~CGSOLVE_SWAMPED_RHS, 0);

    struct request request = {CGSOLVE_AMG};
    const cgsolve_device_options one_thread = {sizeof one_thread, .threads = 1};
    const cgsolve_matrix triangle =
        describe(&model, (cgsolve_matrix){.format = CGSOLVE_COO, CGSOLVE_LOWER});
    request.matrix = &triangle;
    MUST(cgsolve_device_open("cpu", &one_thread, &request.device, &error));
    request.device->forbidden = ~0U;
    const struct outcome plain = solve(&model, request);
    cgsolve_device_close(request.device);
    assert_same_bits(&model, &outcome, &plain);
}
END_TEST

START_TEST(the_cycle_is_symmetric_and_positive)
{
    struct model model = model_of_kind(_i);
    assert_symmetric_and_positive(&model, CGSOLVE_AMG, balance);
}
END_TEST

START_TEST(single_precision_converges_too)
{
    const struct model model = model_of_kind(_i);
    const struct outcome outcome = solve(&model, (struct request){CGSOLVE_AMG, CGSOLVE_SINGLE});
    assert_converges(&outcome, 4 * kinds[_i].most_iterations);
}
END_TEST

/* A level's matrix times x, in double. */
static double *level_times(const struct level_matrix *m, const double *x)
{
    const int n = m->a.rows;
    const int64_t *starts = host_copy(m->a.starts, (n + 1) * sizeof *starts);
    const int *columns = host_copy(m->a.columns, m->a.count * sizeof *columns);
    const float *values = host_copy(m->a.values, m->a.count * sizeof *values);
    const float *row_sums = host_copy(m->row_sums, n * sizeof *row_sums);
    double *y = scratch(n, sizeof *y);
    for (int i = 0; i < n; i++) {
        y[i] = row_sums[i] * x[i];
        for (int64_t at = starts[i]; at < starts[i + 1]; at++)
            y[i] += values[at] * (x[columns[at]] - x[i]);
    }
    return y;
}

START_TEST(each_level_is_the_galerkin_product_of_the_one_before)
{
    const struct model model = model_of_kind(_i);
    cgsolve_solver *solver = solver_for(&model, (struct request){CGSOLVE_AMG});
    const struct amg *amg = solver->current->setup.m.own;
    ck_assert_int_gt(amg->hierarchy.count, 1);
    for (const struct sparse_level *fine = amg->levels;
         fine < amg->levels + amg->hierarchy.count - 1; fine++) {
        const int n = fine->graph.a.rows, coarse_n = fine[1].graph.a.rows;
        const struct interpolation *p = host_copy(fine->p.rows, n * sizeof *p);
        double *y = random_vector(coarse_n), *py = scratch(n, sizeof *py);
        for (int k = 0; k < n * WEIGHTS; k++)
            py[k / WEIGHTS] +=
                p[k / WEIGHTS].weight[k % WEIGHTS] * y[p[k / WEIGHTS].column[k % WEIGHTS]];
        const double *apy = level_times(&fine->graph, py);
        double *gap = level_times(&fine[1].graph, y), gaps = 0, sizes = 0;
        for (int i = 0; i < coarse_n; i++)
            sizes += fabs(gap[i]);
        for (int k = 0; k < n * WEIGHTS; k++)
            gap[p[k / WEIGHTS].column[k % WEIGHTS]] -=
                p[k / WEIGHTS].weight[k % WEIGHTS] * apy[k / WEIGHTS];
        for (int i = 0; i < coarse_n; i++)
            gaps += fabs(gap[i]);
        ck_assert_double_le(gaps, 1e-4 * sizes);
    }
    cgsolve_solver_destroy(solver);
}
END_TEST

static const float *smoothed_from_zero(struct queue *queue, const struct sparse_level *level,
                                       const float *u)
{
    struct arena memory = {queue};
    const int n = unknowns_of(level);
    const struct block_smoothing in = {level->m, .x = arena_alloc(&memory, n, sizeof *u),
                                       arena_copy(&memory, u, n, sizeof *u), .from_zero = true};
    queue_run(queue, STEP(SMOOTH_BLOCKS, block_teams(&in.m.a, level->size), in));
    float *x = scratch(n, sizeof *x);
    queue_copy(queue, x, in.x, n * sizeof *x);
    arena_free(&memory);
    return x;
}

/* Against the two sweeps in double, where each entry may be off by 1/16 of itself, or be tiny. */
static void assert_near_two_sweeps(const struct sparse_level *level, const float *u, const float *x)
{
    const int size = level->size, n = unknowns_of(level);
    struct sparse a = level->m.a;
    a.starts = host_copy(a.starts, (a.rows + 1) * sizeof *a.starts);
    a.columns = host_copy(a.columns, a.count * sizeof *a.columns);
    a.values = host_copy(a.values, a.count * size * size * sizeof *a.values);
    const float *scale = host_copy(level->m.scale, n * sizeof *scale);
    for (int i = 0; i < n; i++) {
        const double s = scale[i], first = FIRST_WEIGHT, second = SECOND_WEIGHT;
        double product = 0, slack = 1e-5 * fabs(u[i]);
        const struct block block = block_at(&a, i / size, 0, size, size);
        for (int t = 0; t < block.pitch; t++) {
            const int j = a.columns[a.starts[i / size] + t / size] * size + t % size;
            const double value = block.values[i % size * block.pitch + t];
            product += s * value * scale[j] * u[j];
            slack += (fabs(s * value * scale[j]) / 16 + 0x1p-14) * fabs(u[j]);
        }
        const double exact = s * ((first + second) * u[i] - first * second * product);
        ck_assert(s > 0 ? fabs(x[i] - exact) <= s * first * second * slack : x[i] == u[i]);
    }
}

START_TEST(the_smoother_in_eight_bits_is_near_two_sweeps)
{
    const struct model model = model_of_kind(_i);
    cgsolve_solver *solver = solver_for(&model, (struct request){CGSOLVE_AMG});
    const struct amg *amg = solver->current->setup.m.own;
    queue_enter(&solver->queue);
    for (int k = 0; k < amg->hierarchy.count - 1; k++) {
        const struct sparse_level *level = &amg->levels[k];
        const int n = unknowns_of(level);
        const double *random = random_vector(n);
        float *u = scratch(n, sizeof *u);
        for (int i = 0; i < n; i++)
            u[i] = (float)random[i];
        assert_near_two_sweeps(level, u, smoothed_from_zero(&solver->queue, level, u));
    }
    MUST(queue_leave(&solver->queue, &error));
    cgsolve_solver_destroy(solver);
}
END_TEST

static struct outcome solve_after_update(cgsolve_solver *solver, const struct model *model)
{
    const cgsolve_matrix matrix = as_csr(model);
    MUST(cgsolve_solver_update(solver, &matrix, 1, &error));
    return solve_with(solver, model, (struct request){0});
}

START_TEST(kept_aggregates_serve_new_values_and_a_new_pattern)
{
    struct model model = model_of_kind(_i);
    const struct pair last = model.pairs[--model.count];
    model.diagonal[last.i] += fabs(last.value);
    model.diagonal[last.j] += fabs(last.value);
    cgsolve_solver *solver = solver_for(&model, (struct request){CGSOLVE_AMG});
    const struct outcome first = solve_with(solver, &model, (struct request){0});
    const struct outcome again = solve_after_update(solver, &model);
    assert_same_bits(&model, &first, &again);

    /* Levels that were not redone would take many times the iterations. */
    for (int i = 0; i < model.n / 2; i++)
        model.diagonal[i] *= 3;
    const struct outcome changed = solve_after_update(solver, &model);
    assert_converges(&changed, kinds[_i].most_iterations + 2);
    couple(&model, 0, model.n - 1, model.diagonal[0] / 8);
    const struct outcome joined = solve_after_update(solver, &model);
    assert_converges(&joined, 2 * kinds[_i].most_iterations);
    cgsolve_solver_destroy(solver);
}
END_TEST

START_TEST(kept_aggregates_serve_rows_that_have_become_the_identity)
{
    struct model model = shuffled_cube();
    scale_matrix(&model, 1e-4);
    cgsolve_solver *solver = solver_for(&model, (struct request){CGSOLVE_AMG});
    for (struct pair *p = model.pairs; p < model.pairs + model.count; p++)
        p->value = p->i % 200 == 0 || p->j % 200 == 0 ? 0 : p->value;
    for (int i = 0; i < model.n; i += 200)
        model.diagonal[i] = 1;
    const struct outcome outcome = solve_after_update(solver, &model);
    cgsolve_solver_destroy(solver);
    assert_converges(&outcome, 13);
}
END_TEST

/* A GPU's graph holds the room for the sums, which no attempt at an update may move. */
START_TEST(a_refused_update_leaves_the_solver_whole)
{
    const struct model model = lattice_model((struct lattice){{30, 30, 30}, .box = true});
    struct model bad = lattice_model((struct lattice){{30, 30, _i ? 60 : 30}, .box = true});
    bad.diagonal[7] = NAN;
    const cgsolve_matrix matrix = describe(&bad, (cgsolve_matrix){.format = CGSOLVE_COO});
    cgsolve_solver *solver = solver_for(&model, (struct request){CGSOLVE_AMG});
    const struct outcome before = solve_with(solver, &model, (struct request){0});
    const double *partials = solver->queue.partials;
    ck_assert_int_eq(cgsolve_solver_update(solver, &matrix, 1, NULL), CGSOLVE_INVALID_MATRIX);
    ck_assert_ptr_eq(solver->queue.partials, partials);
    const struct outcome after = solve_with(solver, &model, (struct request){0});
    cgsolve_solver_destroy(solver);
    assert_same_bits(&model, &before, &after);
}
END_TEST

static double towards_walls(int i, int j)
{
    const double width = pow(1.15, abs(i % 70 - 35)), height = pow(1.15, abs(i / 70 - 35));
    return j == i + 1 ? height / width : width / height;
}

START_TEST(auto_takes_it_with_no_grid_a_stretched_one_or_mixed_units)
{
    struct model model = _i == 0   ? shuffled_cube()
                         : _i == 1 ? mixed_units()
                                   : reweighted((struct lattice){{70, 70, 1}}, towards_walls, 0);
    balance(&model);
    const struct outcome outcome = solve(&model, (struct request){0});
    assert_converges(&outcome, 20);
    ck_assert_int_eq(outcome.result.preconditioner, CGSOLVE_AMG);
}
END_TEST

START_TEST(auto_does_not_give_it_up_while_a_slender_solid_starts_slowly)
{
    struct model model = unseen(truss_model((int[]){200, 6, 5}, true));
    for (int i = 0; i < model.n; i++)
        model.b[i] = i % 3 == 1;
    const struct outcome outcome = solve(&model, (struct request){.rtol = 1e-5});
    assert_converges(&outcome, 500);
    ck_assert_int_eq(outcome.result.preconditioner, CGSOLVE_AMG);
    ck_assert_double_gt(outcome.history[70], outcome.history[0]);
}
END_TEST

START_TEST(blocks_in_mixed_units_take_half_of_jacobis_iterations_at_most)
{
    const struct model model = rescaled(unseen(truss_model((int[]){12, 9, 8}, true)));
    const struct outcome jacobi = solve(&model, (struct request){CGSOLVE_JACOBI});
    const struct outcome outcome = solve(&model, (struct request){0});
    assert_converges(&outcome, jacobi.result.iterations / 2);
}
END_TEST

START_TEST(auto_settles_for_jacobi_where_it_does_not_fit)
{
    const struct model model = shuffled_cube();
    const int64_t memory = test_device->memory_bytes;
    test_device->memory_bytes = 240 * (int64_t)model.n;
    const struct outcome outcome = solve(&model, (struct request){0});
    test_device->memory_bytes = memory;
    assert_converges(&outcome, 200);
    ck_assert_int_eq(outcome.result.preconditioner, CGSOLVE_JACOBI);
    ck_assert_uint_eq(outcome.result.warnings, CGSOLVE_SETTLED_FOR_JACOBI);
}
END_TEST

START_TEST(set_up_and_solve_fit_in_three_times_the_csr_arrays_and_200_bytes_a_row)
{
    const struct model model = model_of_kind(_i);
    const int64_t memory = test_device->memory_bytes, entries = 2 * (int64_t)model.count + model.n;
    const int64_t fixed = 1 << 20; /* the last level, and the workers' scratch */
    test_device->memory_bytes = 3 * (12 * entries + 4 * model.n) + 200 * model.n + fixed;
    const struct outcome outcome = solve(&model, (struct request){CGSOLVE_AMG});
    test_device->memory_bytes = memory;
    assert_converges(&outcome, kinds[_i].most_iterations);
}
END_TEST

START_TEST(coordinates_may_have_any_origin_and_units)
{
    const struct model model = beam();
    for (int k = 0; k < model.n; k++)
        model.coordinates[k] = (model.coordinates[k] + 5e6) * (_i ? 1e-30 : 1e30);
    const struct outcome outcome = solve(&model, (struct request){0});
    assert_converges(&outcome, 35);
}
END_TEST

START_TEST(bad_coordinates_are_refused_and_stray_ones_are_warned_of)
{
    static const char *const causes[] = {"point 5", "4 dimensions", "for 7 points"};
    struct model model = beam();
    const cgsolve_matrix matrix = as_csr(&model);
    model.points--;
    const struct outcome outcome = solve(&model, (struct request){0});
    ck_assert_uint_eq(outcome.result.warnings, CGSOLVE_COORDINATES_UNUSED);

    model.coordinates[16] = NAN;
    const cgsolve_setup_options options = {sizeof options, .coordinates = model.coordinates,
                                           _i == 2 ? 7 : model.points, _i == 1 ? 4 : 3};
    cgsolve_solver *solver = NULL;
    cgsolve_error error;
    ck_assert_int_eq(cgsolve_solver_create(test_device, &matrix, &options, &solver, &error),
                     CGSOLVE_INVALID_COORDINATES);
    ck_assert_msg(strstr(error.message, causes[_i]), "%s", error.message);
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_loop_test(tests, each_kind_takes_few_cycles_with_the_bits_of_one_thread, 0,
                        COUNT(kinds));
    tcase_add_loop_test(tests, the_cycle_is_symmetric_and_positive, 0, COUNT(kinds));
    tcase_add_loop_test(tests, single_precision_converges_too, 2, COUNT(kinds));
    tcase_add_loop_test(tests, each_level_is_the_galerkin_product_of_the_one_before, 0,
                        COUNT(kinds) - 1);
    tcase_add_loop_test(tests, the_smoother_in_eight_bits_is_near_two_sweeps, FIRST_OF_BLOCKS,
                        COUNT(kinds) - 1);
    tcase_add_loop_test(tests, kept_aggregates_serve_new_values_and_a_new_pattern, 2, COUNT(kinds));
    tcase_add_loop_test(tests, auto_takes_it_with_no_grid_a_stretched_one_or_mixed_units, 0, 3);
    tcase_add_test(tests, auto_does_not_give_it_up_while_a_slender_solid_starts_slowly);
    tcase_add_test(tests, kept_aggregates_serve_rows_that_have_become_the_identity);
    tcase_add_loop_test(tests, a_refused_update_leaves_the_solver_whole, 0, 2);
    tcase_add_test(tests, blocks_in_mixed_units_take_half_of_jacobis_iterations_at_most);
    tcase_add_test(tests, auto_settles_for_jacobi_where_it_does_not_fit);
    tcase_add_loop_test(
        tests, set_up_and_solve_fit_in_three_times_the_csr_arrays_and_200_bytes_a_row, 0, 2);
    tcase_add_loop_test(tests, coordinates_may_have_any_origin_and_units, 0, 2);
    tcase_add_loop_test(tests, bad_coordinates_are_refused_and_stray_ones_are_warned_of, 0, 3);
}
