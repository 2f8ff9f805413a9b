/* The public solve: its options, the caller's vectors, and what it tells afterwards. */
#include <omp.h>

#include "solver/api/arguments.h"
#include "solver/api/solver.h"
#include "solver/parts/parts.h"

static const cgsolve_solve_options defaults = {sizeof defaults, .rtol = 1e-8, .max_iterations = -1};

void cgsolve_solve_options_init(cgsolve_solve_options *options, size_t size)
{
    options->size = size;
    write_sized_struct(options, &defaults, sizeof defaults);
}

static void check_tolerance(struct queue *queue, const char *name, double value)
{
    if (!is_finite(value) || value < 0)
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT, "%s is %g, and must be finite and not negative",
                   name, value);
}

static cgsolve_solve_options take_options(struct queue *queue, const cgsolve_solve_options *given,
                                          int n)
{
    cgsolve_solve_options options = defaults;
    TAKE_STRUCT(queue, cgsolve_solve_options, context, &options, given);
    check_tolerance(queue, "rtol", options.rtol);
    check_tolerance(queue, "atol", options.atol);
    if (options.max_iterations < -1)
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT,
                   "max_iterations is %lld, and must not be negative",
                   (long long)options.max_iterations);
    if (options.max_iterations == -1)
        options.max_iterations = (int64_t)larger(10000, 100.0 * n);
    return options;
}

cgsolve_status cgsolve_solve(cgsolve_solver *solver, const double *b, double *x,
                             const cgsolve_solve_options *options, cgsolve_result *result,
                             cgsolve_error *error)
{
    if (!solver || !b || !x)
        return refuse(error, CGSOLVE_INVALID_ARGUMENT, "solver, b or x is NULL");
    struct queue *queue = &solver->queue;
    const double started = omp_get_wtime();
    queue_enter(queue);
    const struct system *system = solver->current;
    const cgsolve_solve_options taken = take_options(queue, options, system->matrix.n);
    cgsolve_result own = {0};
    TAKE_STRUCT(queue, cgsolve_result, solve_seconds, &own, result);

    const size_t bytes = system->matrix.n * sizeof *x;
    const bool b_in_place = queue_on_device(queue, b) && !overlap(b, x, bytes);
    const bool x_in_place = queue_on_device(queue, x);
    struct workspace *work = &solver->work;
    if (!b_in_place)
        queue_copy(queue, work->b, b, bytes);
    if (!x_in_place && taken.use_guess)
        queue_copy(queue, work->x, x, bytes);

    b = b_in_place ? b : work->b;
    double removed = 0;
    if (taken.project_rhs && queue_ok(queue)) {
        removed = project(queue, &system->setup.a, b, work->v.q);
        queue_copy(queue, work->b, work->v.q, bytes);
        b = work->b;
    }

    own = solve_system(&system->plans, replacer_of(solver), b, x_in_place ? x : work->x, &taken);
    own.imbalance = taken.project_rhs ? removed : own.imbalance;
    if (!x_in_place)
        queue_copy(queue, x, work->x, bytes);
    own.warnings |= system->matrix.warnings | system->setup.m.warnings;
    own.solve_seconds = omp_get_wtime() - started;
    if (queue_ok(queue))
        write_sized_struct(result, &own, sizeof own);
    return queue_leave(queue, error);
}

void cgsolve_solver_estimate(const cgsolve_solver *solver, cgsolve_estimates *estimates)
{
    const cgsolve_estimates own = estimates_from(&solver->work.coefficients);
    write_sized_struct(estimates, &own, sizeof own);
}
