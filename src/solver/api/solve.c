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

static void compare_options(struct queue *queue, const cgsolve_solve_options *options)
{
    const struct setting all[MOST_SETTINGS] = {{"rtol", bits_of(options->rtol)},
                                               {"atol", bits_of(options->atol)},
                                               {"max_iterations", options->max_iterations},
                                               {"use_guess", options->use_guess != 0},
                                               {"project_rhs", options->project_rhs != 0},
                                               {"having an observer", options->observer != NULL}};
    const char *differs = ranks_first_difference(queue, all);
    if (differs)
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT, "%s is not the same on all ranks", differs);
}

void require_vectors(cgsolve_solver *solver, const void *in, const void *out, const char *names)
{
    if ((!in || !out) && callers_rows(solver) > 0)
        queue_fail(&solver->queue, CGSOLVE_INVALID_ARGUMENT, "%s is NULL", names);
}

void copy_in(struct queue *queue, const struct linear_operator *a, double *own,
             const double *callers)
{
    if (a->partition)
        take_vector_in(queue, a->partition, callers, own);
    else
        queue_copy(queue, own, callers, a->n * sizeof *own);
}

void copy_out(struct queue *queue, const struct linear_operator *a, double *callers,
              const double *own)
{
    if (a->partition)
        give_vector_out(queue, a->partition, own, callers);
    else
        queue_copy(queue, callers, own, a->n * sizeof *own);
}

/* Points the job at b and x in the workspace, unless it may use them where they are. */
static void take_vectors(const struct plans *plans, struct job *job, bool in_place)
{
    struct queue *queue = plans->memory.queue;
    const struct workspace *work = plans->work;
    const struct linear_operator *a = &plans->setup->a;
    const size_t bytes = a->n * sizeof *job->x;
    in_place &= !a->partition;
    if (!in_place || !queue_on_device(queue, job->b) || overlap(job->b, job->x, bytes)) {
        copy_in(queue, a, work->b, job->b);
        job->b = work->b;
    }
    if (!in_place || !queue_on_device(queue, job->x)) {
        if (job->options.use_guess)
            copy_in(queue, a, work->x, job->x);
        job->x = work->x;
    }
}

cgsolve_solve_options take_solve_options(cgsolve_solver *solver, const cgsolve_solve_options *given)
{
    struct queue *queue = &solver->queue;
    const struct linear_operator *a = &solver->current->setup.a;
    cgsolve_solve_options options = defaults;
    TAKE_STRUCT(queue, cgsolve_solve_options, context, &options, given);
    check_tolerance(queue, "rtol", options.rtol);
    check_tolerance(queue, "atol", options.atol);
    if (options.max_iterations < -1)
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT,
                   "max_iterations is %lld, and must not be negative",
                   (long long)options.max_iterations);
    if (options.max_iterations == -1)
        options.max_iterations = (int64_t)larger(10000, 100 * (double)a->whole);
    check_memory(queue, "observer_memory", options.observer_memory);
    if (options.project_rhs && !a->entries)
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT,
                   "project_rhs finds the null space from the entries of A, which is matrix-free; "
                   "project b yourself");
    compare_options(queue, &options);
    return options;
}

struct task open_task(const struct plans *plans, struct replacer replacer, struct job job,
                      bool in_place)
{
    struct queue *queue = plans->memory.queue;
    const struct workspace *work = plans->work;
    const struct linear_operator *a = &plans->setup->a;
    const size_t bytes = a->n * sizeof *job.x;
    struct task task = {.x = job.x, .started = omp_get_wtime()};
    take_vectors(plans, &job, in_place);
    if (job.options.project_rhs && queue_ok(queue)) {
        task.removed = project(queue, a, job.b, work->v.q);
        queue_copy(queue, work->b, work->v.q, bytes);
        job.b = work->b;
    }
    task.solve = open_solve(plans, replacer, job);
    return task;
}

cgsolve_result finish_task(cgsolve_solver *solver, struct task *task)
{
    const struct system *system = solver->current;
    cgsolve_result result = finish_solve(&task->solve);
    if (task->solve.x != task->x)
        copy_out(&solver->queue, &system->setup.a, task->x, task->solve.x);
    queue_wait(&solver->queue);
    if (task->solve.options.project_rhs)
        result.imbalance = task->removed;
    result.warnings |= system->matrix.warnings | system->setup.m.warnings;
    result.solve_seconds = omp_get_wtime() - task->started;
    return result;
}

cgsolve_status cgsolve_solve(cgsolve_solver *solver, const double *b, double *x,
                             const cgsolve_solve_options *options, cgsolve_result *result,
                             cgsolve_error *error)
{
    if (!solver)
        return refuse(error, CGSOLVE_INVALID_ARGUMENT, "solver is NULL");
    struct queue *queue = &solver->queue;
    queue_enter(queue);
    require_vectors(solver, b, x, "b or x");
    const struct job job = {b, x, take_solve_options(solver, options)};
    cgsolve_result own = {0};
    TAKE_STRUCT(queue, cgsolve_result, solve_seconds, &own, result);
    struct task task = open_task(&solver->current->plans, replacer_of(solver), job, true);
    own = finish_task(solver, &task);
    if (ranks_agree(queue))
        write_sized_struct(result, &own, sizeof own);
    return queue_leave(queue, error);
}

void cgsolve_solver_estimate(const cgsolve_solver *solver, cgsolve_estimates *estimates)
{
    const cgsolve_estimates own = estimates_from(&solver->work.coefficients);
    write_sized_struct(estimates, &own, sizeof own);
}
