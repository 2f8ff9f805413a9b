#include "solver/cg/workspace.h"

#include "kernels/runtime/backend.h"
#include "solver/parts/parts.h"

/* The later configurations are seldom needed, so they run step by step, in short batches. */
enum { MOST_UNPREPARED_REPEATS = 16 };

/* Ranks go on meeting until the end of a batch, even after the restart has ended. */
enum { MOST_SHARED_REPEATS = 8 };

/* With a cycle, an iteration takes about this many times as long as CG's own passes. */
enum { CYCLE_SHARE = 4 };

void make_workspace(struct queue *queue, int n, bool needs_z, struct workspace *work)
{
    struct arena *memory = &work->memory;
    struct cg_vectors *v = &work->v;
    memory->queue = queue;
    void **vectors[] = {&work->b, &work->x, &v->r, &v->p[1], &v->p[0], &v->q, &v->x, &work->z};
    const int count = (int)(sizeof vectors / sizeof *vectors) - !needs_z;
    double *all = arena_alloc(memory, count * pitch_for(n), sizeof *all);
    for (int k = 0; all && k < count; k++)
        *vectors[k] = all + k * pitch_for(n);

    work->on_device = arena_zeros(memory, 1, sizeof *work->on_device);
    const struct cg_state idle = {.stop = NOT_STARTED};
    queue_copy(queue, work->on_device, &idle, sizeof idle);
    work->coefficients.steps =
        arena_host_room(memory, MOST_COEFFICIENTS, sizeof *work->coefficients.steps);
}

void make_extras(struct queue *queue, const struct linear_operator *a, struct extras *extras)
{
    *extras = (struct extras){{queue}};
    if (a->known.values.pivots)
        extras->lifted = arena_alloc(&extras->memory, a->n, sizeof *extras->lifted);
    if (a->known.values.border.starts)
        extras->known_x = arena_alloc(&extras->memory, a->n, sizeof *extras->known_x);
    if (a->known.null_space.parts.count > 0)
        extras->means = prepare_means(&extras->memory, a->entries, a->known.null_space.parts);
    if (a->known.null_space.leak > 0)
        extras->shifts =
            arena_alloc(&extras->memory, extras->means.parts.count, 2 * sizeof(double));
}

void bind_preconditioner(const struct setup *setup, struct workspace *work, struct extras *extras,
                         struct plans *plans)
{
    const struct preconditioner_type *type = setup->m.type;
    struct cg_state *state = work->on_device ? &work->on_device->state : NULL;
    *plans = (struct plans){
        {work->memory.queue},
        setup,
        work,
        extras,
        {type, &setup->a, setup->m.own, work->z, setup->m.split, setup->m.lines, state, work->v.q}};
    if (queue_ok(work->memory.queue) && type->take_vectors)
        type->take_vectors(&plans->m, &plans->memory, setup->real);
    if (setup->ends_in_jacobi && !extras->spare) /* last, so a failure leaves none */
        extras->spare = arena_alloc(&extras->memory, setup->a.n, sizeof *extras->spare);
}

/* A batch lasts from one poll to the next, on all ranks. Each repeat is two iterations. */
static int repeats_in_batch(const struct configuration *c, int most)
{
    const int64_t batch_bytes = c->iterations.memory->queue->device->tuning.batch_bytes;
    int repeats = c->cg.m.type->strong || c->iterations.calls_back ? 1 : most;
    while (repeats > 1 && c->iteration_bytes * 2 * repeats > batch_bytes)
        repeats /= 2;
    return (int)ranks_minimum(c->iterations.memory->queue, repeats);
}

static void add_configuration(struct plans *plans, struct preconditioning m, enum scalar real)
{
    cgsolve_device *device = plans->memory.queue->device;
    struct cg cg = {m.a,
                    m,
                    &plans->work->on_device->state,
                    plans->work->v,
                    plans->extras->means,
                    plans->extras->known_x,
                    plans->work->x};
    cg.v.type = real;
    choose_fusion(device, &cg);
    struct configuration c = plan_configuration(&plans->memory, &cg);

    c.iterations.repeats = repeats_in_batch(&c, MOST_UNPREPARED_REPEATS);
    c.most_in_batch = (int)smaller(
        (double)device->tuning.batch_bytes / (double)(CYCLE_SHARE * c.iteration_bytes) + 1,
        LARGEST_RING);
    c.most_in_batch = (int)ranks_minimum(plans->memory.queue, c.most_in_batch);
    plans->configurations[plans->count++] = c;
}

static void add_configurations(struct plans *plans, struct preconditioning m)
{
    if (plans->setup->real != F64)
        add_configuration(plans, m, plans->setup->real);
    add_configuration(plans, m, F64);
}

void make_plans(struct plans *plans)
{
    const struct setup *setup = plans->setup;
    const struct preconditioning jacobi = {&jacobi_preconditioner, &setup->a, .z = plans->work->z};
    if (!queue_ok(plans->memory.queue))
        return;
    add_configurations(plans, plans->m);
    if (setup->ends_in_jacobi)
        add_configurations(plans, jacobi);
}

void prepare_plans(struct plans *plans)
{
    struct configuration *first = plans->configurations;
    if (!queue_ok(plans->memory.queue))
        return;
    first->iterations.repeats =
        repeats_in_batch(first, plans->setup->a.window ? MOST_SHARED_REPEATS : LOG_LENGTH / 2);
    plan_prepare(&first->iterations);
    for (int guess = 0; guess < 2 && is_small(plans->memory.queue->device, &plans->setup->a);
         guess++)
        plan_prepare(&first->openings[guess]);
}
