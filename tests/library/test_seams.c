/* What a new operator, a new kind of level or a new kernel may rely on. */
#include <stdio.h>

#include "kernels/blas/kernels.h"
#include "solver/api/solver.h"
#include "solver/preconditioners/cycle.h"
#include "solving.h"

/* A solve's own memory and plans, for a set-up that others may share. */
struct lane {
    struct workspace work;
    struct extras extras;
    struct plans plans;
    double pace;
};

static struct lane *open_lane(struct queue *queue, const struct setup *setup)
{
    struct lane *lane = scratch(1, sizeof *lane);
    make_workspace(queue, setup->a.n, true, &lane->work);
    make_extras(queue, &setup->a, &lane->extras);
    bind_preconditioner(setup, &lane->work, &lane->extras, &lane->plans);
    make_plans(&lane->plans);
    ck_assert_msg(queue_ok(queue), "%s", queue->error.message);
    return lane;
}

static void close_lane(struct lane *lane)
{
    arena_free(&lane->plans.memory);
    arena_free(&lane->extras.memory);
    arena_free(&lane->work.memory);
}

static void assert_solves_alike(struct lane *lane, const struct model *model,
                                const struct outcome *expected, cgsolve_monitor monitor,
                                void *context)
{
    const size_t bytes = model->n * sizeof(double);
    double *x = device_copy(model->b, bytes);
    const cgsolve_solve_options options = {sizeof options, .rtol = 1e-8, .max_iterations = 1000,
                                           .monitor = monitor, context};
    struct solve solve = open_solve(&lane->plans, (struct replacer){.pace = &lane->pace},
                                    (struct job){device_copy(model->b, bytes), x, options});
    const cgsolve_result result = finish_solve(&solve);
    ck_assert(queue_ok(lane->work.memory.queue));
    ck_assert_int_eq(result.reason, CGSOLVE_CONVERGED);
    ck_assert_int_eq(result.iterations, expected->result.iterations);
    assert_same_values(host_copy(x, bytes), expected->x, model->n);
}

START_TEST(an_operator_needs_no_entries)
{
    static const cgsolve_preconditioner kinds[] = {CGSOLVE_NONE, CGSOLVE_MULTIGRID,
                                                   CGSOLVE_CHOLESKY};
    const struct model model = lattice_model((struct lattice){{23, 150, 1}});
    const struct request request = {kinds[_i / 2], _i % 2};
    cgsolve_solver *solver = solver_for(&model, request);
    const struct outcome expected = solve_with(solver, &model, request);

    struct setup bare = solver->current->setup;
    bare.a.entries = NULL;
    bare.a.known = (struct properties){bare.a.known.sign, bare.a.known.exponent};
    struct lane *lane = open_lane(&solver->queue, &bare);
    assert_solves_alike(lane, &model, &expected, NULL, NULL);
    close_lane(lane);
    cgsolve_solver_destroy(solver);
}
END_TEST

struct intruder {
    struct lane *lane;
    const struct model *model;
    const struct outcome *expected;
    int solves;
};

static int solve_meanwhile(void *context, UNUSED const cgsolve_progress *progress)
{
    struct intruder *intruder = context;
    assert_solves_alike(intruder->lane, intruder->model, intruder->expected, NULL, NULL);
    intruder->solves++;
    return 0;
}

START_TEST(two_solves_share_one_setup)
{
    const struct model model = lattice_model((struct lattice){{23, 150, 1}, .closed = _i % 2});
    struct model other = model;
    other.b = random_vector(model.n);
    remove_mean(&other);
    const struct request request = {_i < 2 ? CGSOLVE_MULTIGRID : CGSOLVE_CHOLESKY, CGSOLVE_SINGLE};
    cgsolve_solver *solver = solver_for(&model, request);
    const struct outcome first = solve_with(solver, &model, request);
    const struct outcome second = solve_with(solver, &other, request);

    struct lane *lanes[2];
    for (int k = 0; k < 2; k++)
        lanes[k] = open_lane(&solver->queue, &solver->current->setup);
    struct intruder intruder = {lanes[1], &other, &second};
    assert_solves_alike(lanes[0], &model, &first, solve_meanwhile, &intruder);
    ck_assert_int_gt(intruder.solves, _i < 2);
    for (int k = 0; k < 2; k++)
        close_lane(lanes[k]);
    cgsolve_solver_destroy(solver);
}
END_TEST

/* Levels that only note what the cycle asks of them. Each one's `own` is its name. */
static char calls[256];

static void note(const char *what, const void *own)
{
    const size_t used = strlen(calls);
    snprintf(calls + used, sizeof calls - used, "%s%s ", what, (const char *)own);
}

static void presmooth(UNUSED struct plan *plan, const void *own, UNUSED struct level_vectors v,
                      bool from_zero)
{
    note(from_zero ? "zero" : "pre", own);
}

static void restrict_residual(UNUSED struct plan *plan, const void *own,
                              UNUSED struct level_vectors v, UNUSED float *b)
{
    note("down", own);
}

static void prolong(UNUSED struct plan *plan, const void *own, UNUSED struct level_vectors v,
                    UNUSED const float *x)
{
    note("up", own);
}

static void postsmooth(UNUSED struct plan *plan, const void *own, UNUSED struct level_vectors v,
                       bool dot)
{
    note(dot ? "dot" : "post", own);
}

START_TEST(the_cycle_serves_any_kind_of_level)
{
    static const struct level_type noting = {presmooth, restrict_residual, prolong, postsmooth};
    static const char *const expected[] = {
        "zero0 dot0 ", "zero0 down0 zero1 pre1 up0 dot0 ",
        "zero0 down0 zero1 down1 zero2 up1 post1 pre1 down1 zero2 up1 post1 up0 dot0 "};
    const struct hierarchy h = {{{&noting, "0", 9, 1}, {&noting, "1", 3, 2}, {&noting, "2", 1, 1}},
                                _i + 1};
    calls[0] = '\0';
    add_correction(NULL, &h, (struct level_vectors[3]){0}, 0);
    ck_assert_str_eq(calls, expected[_i]);
}
END_TEST

START_TEST(a_mistaken_step_is_refused)
{
    static const char *const flaws[] = {"a form", "a type", "no totals"};
    double *x = device_copy(&(double){1}, sizeof *x);
    struct step steps[] = {STEP(AXPY, ((struct shape){1, F64, SLICED}), {x, x, 1}),
                           STEP(ACCEPT, vector_shape(1, F32), {NULL}),
                           STEP(AXPY, vector_shape(1, F64), {x, x, 1})};
    steps[2].then.by = &cg_updater;
    struct queue queue = {test_device};
    queue_run(&queue, steps[_i]);
    ck_assert_int_eq(queue.status, CGSOLVE_DEVICE_FAILED);
    ck_assert_msg(strstr(queue.error.message, flaws[_i]), "%s", queue.error.message);
    ck_assert_double_eq(*(double *)host_copy(x, sizeof *x), 1);
}
END_TEST

START_TEST(a_step_of_no_rows_sums_to_zero)
{
    const double *x = device_copy(&(double){7}, sizeof *x);
    struct queue queue = {test_device};
    queue_reserve_totals(&queue, 1);
    for (int rows = 1; rows >= 0; rows--)
        ck_assert_double_eq(
            queue_measure(&queue, STEP(SUM, vector_shape(rows, F64), {x})).of[THE_SUM], 7 * rows);
    ck_assert(queue_ok(&queue));
    queue_release_totals(&queue);
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_loop_test(tests, an_operator_needs_no_entries, 0, 6);
    tcase_add_loop_test(tests, two_solves_share_one_setup, 0, 3);
    tcase_add_loop_test(tests, the_cycle_serves_any_kind_of_level, 0, 3);
    tcase_add_loop_test(tests, a_mistaken_step_is_refused, 0, 3);
    tcase_add_test(tests, a_step_of_no_rows_sums_to_zero);
}
