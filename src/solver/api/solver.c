/* The public solver's life: creating, updating, describing and destroying it. */
#include "solver/api/solver.h"

#include <omp.h>
#include <stdlib.h>

#include "solver/api/arguments.h"

static void free_system(struct system *system)
{
    arena_free(&system->plans.memory);
    arena_free(&system->extras.memory);
    free_preconditioner(&system->setup.m);
    arena_free(&system->matrix.memory);
    *system = (struct system){0};
}

static void say_bytes_needed(struct queue *queue, const struct stored_matrix *a)
{
    const cgsolve_status status = queue->status;
    if (a->n == 0 ||
        (status != CGSOLVE_NO_MEMORY && status != CGSOLVE_NO_MEMORY_FOR_PRECONDITIONER))
        return;
    const cgsolve_error cause = queue->error;
    queue->status = CGSOLVE_OK;
    queue_fail(queue, status, "not enough memory: the system needs about %lld bytes%s, and %s",
               (long long)a->bytes_needed,
               status == CGSOLVE_NO_MEMORY ? "" : " before its preconditioner", cause.message);
}

/* A matrix that reaches beyond a rank's window needs longer vectors, and all else afresh. */
static void build(cgsolve_solver *solver, const cgsolve_matrix *matrix,
                  struct preconditioner **kept, struct system *system)
{
    struct queue *queue = &solver->queue;
    struct stored_matrix *a = &system->matrix;
    const double started = omp_get_wtime();
    store_matrix(queue, matrix, FOR_SOLVING, queue->ranks ? &solver->partition : NULL, a);
    system->load_seconds = omp_get_wtime() - started;

    if (!solver->current || a->window != solver->current->matrix.window) {
        solver->work = (struct workspace){0};
        make_workspace(queue, a->n, solver->options.preconditioner != CGSOLVE_NONE, &solver->work);
        *kept = NULL;
    }
    if (!solver->current)
        solver->coordinates = take_coordinates(&solver->hints, &solver->options, a->whole.n);
    a->known.coordinates = solver->coordinates;
    if (!queue_ok(queue))
        return;
    struct workspace *work = &solver->work;
    const struct linear_operator product =
        a->product.apply ? matrix_free_operator(a, &work->on_device->state, work->v.q)
                         : operator_of(a);
    system->setup = (struct setup){product, .single = product.entries &&
                                                      solver->options.precision == CGSOLVE_SINGLE};
    make_extras(queue, &system->setup.a, &system->extras);
    if (!ranks_agree(queue))
        return;
    precondition(solver, system, product.entries ? *kept : NULL);
    make_plans(&system->plans);
    prepare_plans(&system->plans);
    if (queue_ok(queue) && a->was_on_host)
        queue->device->backend->trim(queue);
    queue_wait(queue);
    ranks_agree(queue); /* before any drops the old matrix */
    system->setup_seconds = omp_get_wtime() - started - system->load_seconds;
}

static void set_up(cgsolve_solver *solver, const cgsolve_matrix *matrix, bool keep_preconditioner)
{
    struct system *old = solver->current, *next = &solver->systems[old == solver->systems];
    struct preconditioner *kept =
        keep_preconditioner && old->setup.a.entries ? &old->setup.m : NULL;
    struct workspace old_work = solver->work;
    const struct partition old_partition = solver->partition;
    build(solver, matrix, &kept, next);
    const bool has_new_work = solver->work.memory.pieces != old_work.memory.pieces;
    if (!queue_ok(&solver->queue)) {
        say_bytes_needed(&solver->queue, &next->matrix);
        free_system(next);
        if (has_new_work) {
            arena_free(&solver->work.memory);
            solver->work = old_work;
        }
        solver->partition.window = old_partition.window;
        solver->partition.inward = old_partition.inward;
        solver->partition.outward = old_partition.outward;
        return;
    }
    if (kept && next->setup.a.entries && kept->type == next->setup.m.type) {
        arena_adopt(&next->setup.m.lasting, &kept->lasting);
        if (!kept->type->refresh)
            arena_adopt(&next->setup.m.memory, &kept->memory);
    }
    if (old)
        free_system(old);
    if (has_new_work)
        arena_free(&old_work.memory);
    if (!kept)
        solver->pace = 0;
    solver->current = next;
}

static void take_options(cgsolve_solver *solver, const cgsolve_setup_options *given)
{
    struct queue *queue = &solver->queue;
    cgsolve_setup_options *options = &solver->options;
    TAKE_STRUCT(queue, cgsolve_setup_options, precision, options, given);
    const char *name = cgsolve_preconditioner_name(options->preconditioner);
    if (!name)
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT, "there is no preconditioner %d",
                   options->preconditioner);
    check_precision(queue, options->precision);

    if (options->inverse && options->preconditioner == CGSOLVE_AUTO)
        options->preconditioner = CGSOLVE_CALLBACK;
    if (options->preconditioner == CGSOLVE_CALLBACK)
        take_callback(queue, "the options' inverse", options->inverse, &solver->inverse);
    else if (options->inverse)
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT,
                   "the options have an inverse and also name %s: give one preconditioner", name);
    if (ranks_differ(queue, 2 * options->preconditioner + options->precision))
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT,
                   "the preconditioner or the precision is not the same on all ranks");
}

/* The other ranks must hear of it. */
static cgsolve_status refuse_on_all(cgsolve_device *device, cgsolve_error *error,
                                    cgsolve_status status, const char *message)
{
    struct queue queue = {device, .ranks = device->ranks};
    queue_enter(&queue);
    queue_fail(&queue, status, "%s", message);
    return queue_leave(&queue, error);
}

cgsolve_status cgsolve_solver_create(cgsolve_device *device, const cgsolve_matrix *matrix,
                                     const cgsolve_setup_options *options, cgsolve_solver **solver,
                                     cgsolve_error *error)
{
    if (solver)
        *solver = NULL;
    if (!device)
        return refuse(error, CGSOLVE_INVALID_ARGUMENT, "device is NULL");
    if (!matrix || !solver)
        return refuse_on_all(device, error, CGSOLVE_INVALID_ARGUMENT, "matrix or solver is NULL");
    cgsolve_solver *made = calloc(1, sizeof *made);
    if (!made)
        return refuse_on_all(device, error, CGSOLVE_NO_MEMORY, "out of host memory");
    struct queue *queue = &made->queue;
    *queue = (struct queue){device, .ranks = device->ranks};
    made->partition.memory = made->hints = (struct arena){queue};

    queue_enter(queue);
    take_options(made, options);
    set_up(made, matrix, false);
    const cgsolve_status status = queue_leave(queue, error);
    if (status == CGSOLVE_OK)
        *solver = made;
    else
        cgsolve_solver_destroy(made);
    return status;
}

cgsolve_status cgsolve_solver_update(cgsolve_solver *solver, const cgsolve_matrix *matrix,
                                     int keep_preconditioner, cgsolve_error *error)
{
    if (!solver)
        return refuse(error, CGSOLVE_INVALID_ARGUMENT, "solver is NULL");
    struct queue *queue = &solver->queue;
    if (!matrix)
        return refuse_on_all(queue->device, error, CGSOLVE_INVALID_ARGUMENT, "matrix is NULL");
    queue_enter(queue);
    cgsolve_matrix given = {0};
    const int64_t n = solver->current->matrix.whole.n;
    if (TAKE_STRUCT(queue, cgsolve_matrix, superdiagonals, &given, matrix) && given.n != n)
        queue_fail(queue, CGSOLVE_INVALID_MATRIX,
                   "the new matrix has %lld rows, and the solver's has %lld", (long long)given.n,
                   (long long)n);
    if (ranks_differ(queue, keep_preconditioner != 0))
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT,
                   "keep_preconditioner is not the same on all ranks");
    set_up(solver, matrix, keep_preconditioner);
    return queue_leave(queue, error);
}

void cgsolve_solver_destroy(cgsolve_solver *solver)
{
    if (!solver)
        return;
    solver->queue.ranks = NULL; /* a garbage collector may come to it at any time */
    queue_enter(&solver->queue);
    if (solver->current)
        free_system(solver->current);
    arena_free(&solver->work.memory);
    arena_free(&solver->hints);
    arena_free(&solver->partition.memory);
    queue_release_totals(&solver->queue);
    queue_leave(&solver->queue, NULL);
    free(solver);
}

void cgsolve_solver_describe(const cgsolve_solver *solver, cgsolve_solver_info *info)
{
    const struct system *system = solver->current;
    const struct stored_matrix *a = &system->matrix;
    const cgsolve_solver_info own = {.n = a->whole.n,
                                     .nonzeros = a->given.nonzeros,
                                     .diagonals = a->given.diagonals,
                                     .half_bandwidth = a->given.half_bandwidth,
                                     .storage = a->product.apply    ? "matrix-free"
                                                : a->working.slices ? "sliced rows"
                                                : a->working.table  ? "row table"
                                                                    : "diagonals",
                                     .preconditioner = system->setup.m.type->kind,
                                     .warnings = a->warnings | system->setup.m.warnings,
                                     .preconditioner_detail = system->setup.m.detail,
                                     .device_bytes = solver->queue.device_bytes,
                                     .iteration_bytes =
                                         system->plans.configurations->iteration_bytes,
                                     .load_seconds = system->load_seconds,
                                     .setup_seconds = system->setup_seconds};
    write_sized_struct(info, &own, sizeof own);
}
