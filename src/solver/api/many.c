/* Solving for several vectors: abreast where that pays, and otherwise one by one. */
#include <omp.h>

#include "solver/api/arguments.h"
#include "solver/api/solver.h"
#include "solver/cg/sharing.h"

/* A solve's own memory and plans, on the solver's set-up. */
struct lane {
    struct workspace work;
    struct extras extras;
    struct plans plans;
    struct task task;
};

struct many {
    cgsolve_solver *solver;
    struct job next; /* its `vector` counts those that are done */
    int64_t count;
    char *results;
    uint64_t result_bytes;

    struct arena memory;
    struct lane *lanes; /* or NULL */
    int lane_count;
    void *room;
    int setbacks; /* times that the lanes were given up */
};

/* After this many, the preconditioner is unlikely to settle. */
enum { MOST_SETBACKS = 2 };

static void close_lanes(struct many *many)
{
    for (int k = 0; many->lanes && k < many->lane_count; k++) {
        arena_free(&many->lanes[k].plans.memory);
        arena_free(&many->lanes[k].extras.memory);
        arena_free(&many->lanes[k].work.memory);
    }
    arena_free(&many->memory);
    many->lanes = NULL;
}

static int next_group(const struct many *many)
{
    const int64_t left = many->count - many->next.vector;
    return left < SHARERS ? (int)left : SHARERS;
}

/* Without the memory for lanes, the solves go one by one. */
static void open_lanes(struct many *many)
{
    struct queue *queue = &many->solver->queue;
    const struct system *system = many->solver->current;
    many->lane_count = next_group(many);
    many->room = arena_alloc(&many->memory, room_for_sharing(&system->plans), 1);
    many->lanes = arena_host(&many->memory, many->lane_count, sizeof *many->lanes);
    for (int k = 0; k < many->lane_count && queue_ok(queue); k++) {
        struct lane *lane = &many->lanes[k];
        make_workspace(queue, system->matrix.n, true, &lane->work);
        make_extras(queue, &system->setup.a, &lane->extras);
        bind_preconditioner(&system->setup, &lane->work, &lane->extras, &lane->plans);
        make_plans(&lane->plans);
    }
    if (queue_ok(queue))
        return;
    close_lanes(many);
    queue_forgive(queue, CGSOLVE_NO_MEMORY);
    many->setbacks = MOST_SETBACKS;
}

static bool shares_next(struct many *many)
{
    const struct job *next = &many->next;
    if (next_group(many) < FEWEST_SHARERS || many->setbacks == MOST_SETBACKS || next->interrupted ||
        next->options.observer)
        return false;
    if (!many->lanes && sharing_pays(&many->solver->current->plans))
        open_lanes(many);
    return many->lanes;
}

static struct job job_after(const struct many *many, int ahead)
{
    struct job job = many->next;
    const int64_t apart = ahead * callers_rows(many->solver);
    if (apart > 0) {
        job.b += apart;
        job.x += apart;
    }
    job.vector += ahead;
    return job;
}

/* Hands over the result of the next vector, and moves on. */
static void deliver(struct many *many, const struct task *task, cgsolve_result result)
{
    const cgsolve_estimates estimates = estimates_from(&task->solve.work->coefficients);
    result.condition_estimate = estimates.condition;
    result.energy_error_estimate = estimates.energy_error;
    if (many->results) {
        void *callers = many->results + many->next.vector * many->result_bytes;
        *(uint64_t *)callers = many->result_bytes;
        write_sized_struct(callers, &result, sizeof result);
    }
    many->next = job_after(many, 1);
    many->next.interrupted |= task->solve.interrupted;
}

static void solve_alone(struct many *many)
{
    cgsolve_solver *solver = many->solver;
    struct task task = open_task(&solver->current->plans, replacer_of(solver), many->next, true);
    const cgsolve_result result = finish_task(solver, &task);
    if (queue_ok(&solver->queue))
        deliver(many, &task, result);
}

/* The other lanes rest on the preconditioner. So this ends the solve, with x not yet written. */
static bool refuse_to_replace(void *queue, UNUSED enum replacement which)
{
    return queue_fail(queue, CGSOLVE_UNSUITED_PRECONDITIONER, "a lane needs another");
}

static void solve_abreast(struct many *many)
{
    cgsolve_solver *solver = many->solver;
    struct queue *queue = &solver->queue;
    const struct replacer fixed = {refuse_to_replace, queue, &solver->pace};
    const int count = next_group(many);
    const double started = omp_get_wtime();
    struct solve *solves[SHARERS];
    for (int k = 0; k < count; k++) {
        struct lane *lane = &many->lanes[k];
        lane->task = open_task(&lane->plans, fixed, job_after(many, k), false);
        solves[k] = &lane->task.solve;
    }
    iterate_abreast(solves, count, many->room);
    for (int k = 0; k < count; k++)
        many->next.interrupted |= solves[k]->interrupted;

    const double share = (omp_get_wtime() - started) / count;
    for (int k = 0; k < count && queue_ok(queue); k++) {
        struct task *task = &many->lanes[k].task;
        task->started = omp_get_wtime() - share;
        task->solve.interrupted = many->next.interrupted;
        const cgsolve_result result = finish_task(solver, task);
        if (queue_ok(queue)) {
            copy_coefficients(&solver->work.coefficients, &task->solve.work->coefficients);
            deliver(many, task, result);
        }
    }
    if (queue->status != CGSOLVE_UNSUITED_PRECONDITIONER)
        return;
    queue_forgive(queue, CGSOLVE_UNSUITED_PRECONDITIONER);
    close_lanes(many);
    many->setbacks++;
    solve_alone(many);
}

static void check_vectors(struct queue *queue, int64_t count, int64_t n, const double *b,
                          const double *x)
{
    if (count < 0 || count > INT64_MAX / (int64_t)sizeof *b / (n > 0 ? n : 1))
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT, "there cannot be %lld vectors",
                   (long long)count);
    else if (count > 1 && b != x && overlap(b, x, count * n * sizeof *b))
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT, "b and x overlap, and are not the same array");
    if (ranks_differ(queue, count))
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT, "the count is not the same on all ranks");
}

static void name_vector(struct queue *queue, int64_t vector)
{
    const cgsolve_status status = queue->status;
    const cgsolve_error cause = queue->error;
    queue->status = CGSOLVE_OK;
    queue_fail(queue, status, "vector %lld: %s", (long long)vector, cause.message);
}

cgsolve_status cgsolve_solve_many(cgsolve_solver *solver, int64_t count, const double *b, double *x,
                                  const cgsolve_solve_options *options, cgsolve_result *results,
                                  cgsolve_error *error)
{
    if (!solver)
        return refuse(error, CGSOLVE_INVALID_ARGUMENT, "solver is NULL");
    struct queue *queue = &solver->queue;
    queue_enter(queue);
    if (count != 0)
        require_vectors(solver, b, x, "b or x");
    cgsolve_result first = {0};
    TAKE_STRUCT(queue, cgsolve_result, solve_seconds, &first, count > 0 ? results : NULL);
    check_vectors(queue, count, callers_rows(solver), b, x);
    struct many many = {solver,     {b, x, take_solve_options(solver, options)},
                        count,      (char *)results,
                        first.size, {queue}};
    if (!queue_ok(queue))
        return queue_leave(queue, error);

    while (many.next.vector < count && queue_ok(queue))
        if (shares_next(&many))
            solve_abreast(&many);
        else
            solve_alone(&many);
    close_lanes(&many);
    if (!queue_ok(queue) && count > 1)
        name_vector(queue, many.next.vector);
    return queue_leave(queue, error);
}
