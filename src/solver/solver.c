/* The public solver's life: creating, updating, describing and destroying it. */
#include "solver/solver.h"

#include <stdlib.h>
#include <time.h>

#include "solver/versioned.h"

enum { VECTORS_IN_USE = 5 }; /* r, q, x and both directions */

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void take_workspace(cgsolve_solver *solver, int n)
{
    struct workspace *work = &solver->work;
    double **vectors[] = {&work->r,          &work->p[0], &work->p[1], &work->q,
                          &work->correction, &work->b,    &work->x,    &work->z};
    const int count = solver->options.preconditioner == CGSOLVE_NONE ? 7 : 8;
    double *all = take(&solver->memory, count * pitch_for(n), sizeof *all);
    for (int k = 0; all && k < count; k++)
        *vectors[k] = all + k * pitch_for(n);

    work->board = take_zeros(&solver->memory, 1, sizeof *work->board);
    const struct cg_state idle = {.stop = NOT_STARTED};
    copy_bytes(&solver->queue, work->board, &idle, sizeof idle);
    solver->coefficients.steps =
        take_host(&solver->memory, MOST_COEFFICIENTS, sizeof *solver->coefficients.steps);
}

/* What CG's own passes move, if each array crosses the bus once a pass. */
static int64_t iteration_bytes(const struct stored *a, const struct method *method)
{
    const int64_t n = a->n, size = method->single ? sizeof(float) : sizeof(double);
    const int64_t matrix = method->a.table    ? n * (method->stores_q ? 1 : 2)
                           : method->a.slices ? (a->values - n) * (size + (int64_t)sizeof(int))
                                              : (a->uppers + 1) * n * size;
    const int vectors = (!method->fused     ? 10
                         : method->stores_q ? 9
                                            : 8) +
                        (method->preconditioner == CGSOLVE_JACOBI ? 2 : 0);
    return matrix + vectors * n * size - (method->in_pairs ? n * size / 2 : 0);
}

/* On a GPU, launches then cost more than loads. */
static bool is_small(const cgsolve_device *device, const struct stored *a)
{
    return device->gpu >= 0 && a->nonzeros * 32 <= device->cache_bytes;
}

static void add_method(cgsolve_solver *solver, struct setup *setup,
                       cgsolve_preconditioner preconditioner, bool single)
{
    const cgsolve_device *device = solver->queue.device;
    const struct stored *a = &setup->a;
    const bool as_asked = single == (solver->options.precision == CGSOLVE_SINGLE);
    struct method *method = &setup->methods[setup->method_count++];
    *method = (struct method){preconditioner, single, as_asked ? a->fast : a->exact};

    /* Fusing reads two vectors at each neighbour. That pays if they are few, or cheap. */
    const bool narrow = !a->exact.slices && a->uppers >= 1 && a->uppers <= 4;
    method->fused = chooses(device, USE_FUSION, narrow || is_small(device, a));
    method->stores_q = !(method->fused && narrow && method->a.table);
    const bool vectors_overflow_cache =
        (int64_t)a->n * VECTORS_IN_USE * (int64_t)sizeof(double) > device->cache_bytes;
    method->in_pairs = preconditioner != CGSOLVE_MULTIGRID &&
                       chooses(device, USE_PAIRS, vectors_overflow_cache || device->gpu < 0);
    method->iteration_bytes = iteration_bytes(a, method);

    plan_method(setup, &solver->work, method);
    struct loop *loop = &method->iterations;
    loop->repeats = preconditioner > CGSOLVE_JACOBI ? 1 : LOG_LENGTH / 2;
    while (loop->repeats > 1 && method->iteration_bytes * 2 * loop->repeats > device->batch_bytes)
        loop->repeats /= 2;
}

static void add_methods(cgsolve_solver *solver, struct setup *setup)
{
    struct queue *queue = &solver->queue;
    if (!ok(queue))
        return;
    if (solver->options.precision == CGSOLVE_SINGLE)
        add_method(solver, setup, setup->m.kind, true);
    add_method(solver, setup, setup->m.kind, false);
    if (setup->m.spare)
        add_method(solver, setup, CGSOLVE_JACOBI, false);

    /* The others are seldom needed, and run step by step. */
    for (int k = 1; k < setup->method_count; k++)
        setup->methods[k].iterations.repeats =
            (int)smaller(setup->methods[k].iterations.repeats, 16);
    struct method *first = setup->methods;
    prepare_loop(queue, &first->iterations);
    for (int guess = 0; guess < 2 && is_small(queue->device, &setup->a); guess++)
        prepare_loop(queue, &first->openings[guess]);
}

static void discard_setup(struct queue *queue, struct setup *setup)
{
    discard_loop(queue, &setup->methods->iterations);
    for (int guess = 0; guess < 2; guess++)
        discard_loop(queue, &setup->methods->openings[guess]);
    give_back(&setup->plans);
    give_back(&setup->m.memory);
    give_back(&setup->a.memory);
}

static void say_bytes_needed(struct queue *queue, const struct stored *a)
{
    const cgsolve_status status = queue->status;
    if (a->n == 0 ||
        (status != CGSOLVE_NO_MEMORY && status != CGSOLVE_NO_MEMORY_FOR_PRECONDITIONER))
        return;
    const cgsolve_error cause = queue->error;
    queue->status = CGSOLVE_OK;
    fail(queue, status, "not enough memory: the system needs about %lld bytes%s, and %s",
         (long long)a->bytes_needed,
         status == CGSOLVE_NO_MEMORY ? "" : " before its preconditioner", cause.message);
}

/* Builds a whole new setup, and only then lets go of the old one. */
static void set_up(cgsolve_solver *solver, const cgsolve_matrix *matrix, bool keep_preconditioner)
{
    struct queue *queue = &solver->queue;
    struct setup *old = &solver->setup, setup = {.plans = {queue}};
    const double started = seconds_now();
    store_matrix(queue, matrix, FOR_SOLVING, &setup.a);
    const double loaded = seconds_now();

    if (old->a.n == 0)
        take_workspace(solver, setup.a.n);
    else if (setup.a.n != old->a.n)
        fail(queue, CGSOLVE_INVALID_MATRIX, "the new matrix has %d rows, and the solver's has %d",
             setup.a.n, old->a.n);
    make_fast(&setup.a, solver->options.precision == CGSOLVE_SINGLE);
    if (keep_preconditioner) {
        setup.m = old->m;
        setup.m.memory.pieces = NULL;
        setup.m.found_indefinite = false;
    } else {
        set_up_preconditioner(&setup.a, &solver->options, solver->work.z, &setup.m);
    }
    add_methods(solver, &setup);
    if (ok(queue) && setup.a.was_on_host)
        queue->device->backend->trim(queue);
    wait_for(queue);

    if (!ok(queue)) {
        say_bytes_needed(queue, &setup.a);
        discard_setup(queue, &setup);
        return;
    }
    if (keep_preconditioner) {
        setup.m.memory = old->m.memory;
        old->m.memory.pieces = NULL;
    }
    discard_setup(queue, old);
    *old = setup;
    solver->load_seconds = loaded - started;
    solver->setup_seconds = seconds_now() - loaded;
}

cgsolve_status cgsolve_solver_create(cgsolve_device *device, const cgsolve_matrix *matrix,
                                     const cgsolve_setup_options *options, cgsolve_solver **solver,
                                     cgsolve_error *error)
{
    if (solver)
        *solver = NULL;
    if (!device || !matrix || !solver)
        return refuse(error, CGSOLVE_INVALID_ARGUMENT, "device, matrix or solver is NULL");
    cgsolve_solver *made = calloc(1, sizeof *made);
    if (!made)
        return refuse(error, CGSOLVE_NO_MEMORY, "out of host memory");
    struct queue *queue = made->memory.queue = &made->queue;
    queue->device = device;

    enter(queue);
    TAKE_STRUCT(queue, cgsolve_setup_options, precision, &made->options, options);
    if (!cgsolve_preconditioner_name(made->options.preconditioner))
        fail(queue, CGSOLVE_INVALID_ARGUMENT, "there is no preconditioner %d",
             made->options.preconditioner);
    if (!cgsolve_precision_name(made->options.precision))
        fail(queue, CGSOLVE_INVALID_ARGUMENT, "there is no precision %d", made->options.precision);
    set_up(made, matrix, false);
    const cgsolve_status status = leave(queue, error);
    if (status == CGSOLVE_OK)
        *solver = made;
    else
        cgsolve_solver_destroy(made);
    return status;
}

cgsolve_status cgsolve_solver_update(cgsolve_solver *solver, const cgsolve_matrix *matrix,
                                     int keep_preconditioner, cgsolve_error *error)
{
    if (!solver || !matrix)
        return refuse(error, CGSOLVE_INVALID_ARGUMENT, "solver or matrix is NULL");
    enter(&solver->queue);
    set_up(solver, matrix, keep_preconditioner);
    return leave(&solver->queue, error);
}

void cgsolve_solver_destroy(cgsolve_solver *solver)
{
    if (!solver)
        return;
    enter(&solver->queue);
    discard_setup(&solver->queue, &solver->setup);
    give_back(&solver->memory);
    release_totals(&solver->queue);
    leave(&solver->queue, NULL);
    free(solver);
}

void cgsolve_solver_describe(const cgsolve_solver *solver, cgsolve_solver_info *info)
{
    const struct setup *setup = &solver->setup;
    const struct stored *a = &setup->a;
    const cgsolve_solver_info own = {.n = a->n,
                                     .nonzeros = a->nonzeros,
                                     .diagonals = 2 * (int64_t)a->uppers + a->has_diagonal,
                                     .half_bandwidth = half_bandwidth(a),
                                     .storage = a->fast.slices  ? "sliced rows"
                                                : a->fast.table ? "row table"
                                                                : "diagonals",
                                     .preconditioner = (int32_t)setup->m.kind,
                                     .warnings = a->warnings,
                                     .preconditioner_detail = setup->m.detail,
                                     .device_bytes = solver->queue.device_bytes,
                                     .iteration_bytes = setup->methods[0].iteration_bytes,
                                     .load_seconds = solver->load_seconds,
                                     .setup_seconds = solver->setup_seconds};
    give_struct(info, &own, sizeof own);
}
