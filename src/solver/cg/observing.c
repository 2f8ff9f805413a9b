/* Showing the caller each iterate. The iterations then run one at a time, with the same steps. */
#include "kernels/callers/kernels.h"
#include "kernels/runtime/backend.h"
#include "solver/cg/solve.h"

static void make_room(struct solve *t)
{
    const struct partition *partition = t->a->partition;
    const int64_t rows = partition ? partition->given_rows : t->a->n;
    t->iterate = arena_alloc(&t->memory, t->a->n, sizeof *t->iterate);
    if (!device_memory_is(t->queue->device, t->options.observer_memory))
        t->shown = arena_host_room(&t->memory, rows, sizeof *t->shown);
    else
        t->shown = partition ? arena_alloc(&t->memory, rows, sizeof *t->shown) : t->iterate;
}

/* The x that the restart would leave, if it ended here. */
static void form_iterate(struct solve *t)
{
    const struct cg *cg = &t->configuration->cg;
    const size_t bytes = t->a->n * sizeof *t->iterate;
    struct arena scratch = {t->queue};
    struct plan plan = {&scratch, .repeats = 1};
    if (t->state->spilled)
        queue_copy(t->queue, t->iterate, cg->v.r, bytes);
    /* On several ranks what has spilled stays on the cycle's grid, and must outlast this. */
    const struct crossing *crossing = &cg->m.crossing;
    const int rows = t->state->spilled ? rows_to_run(&crossing->own) : 0;
    double *spilled = rows > 0 ? crossing->on_grid + crossing->own.first : NULL;
    const double *saved = rows > 0 ? arena_copy(&scratch, spilled, rows, sizeof *saved) : NULL;
    add_candidate(&plan, cg, t->iterate);
    add_copy(&plan, spilled, saved, rows * sizeof *saved);
    plan_add(&plan, STEP(GIVE_X, vector_shape(t->a->n, F64),
                         {cg->state, t->iterate, t->iterate, .pivots = t->a->known.values.pivots}));
    plan_run(&plan);
    if (t->a->partition)
        give_vector_out(t->queue, t->a->partition, t->iterate, t->shown);
    else if (t->shown != t->iterate)
        queue_copy(t->queue, t->shown, t->iterate, bytes);
    queue_wait(t->queue);
    arena_free(&scratch);
}

void show_iterate(struct solve *t)
{
    if (!t->iterate)
        make_room(t);
    form_iterate(t);
    if (!ranks_agree(t->queue))
        return;
    queue_step_out(t->queue);
    t->interrupted |=
        t->options.observer(t->options.context, t->vector, t->state->iterations, t->shown) != 0;
    queue_enter(t->queue);
}

void run_one_iteration(const struct solve *t)
{
    struct arena scratch = {t->queue};
    struct plan plan = {&scratch, .repeats = 1};
    add_one_iteration(&plan, &t->configuration->cg, (int)(t->state->directions % 2));
    plan_run(&plan);
    arena_free(&scratch);
}
