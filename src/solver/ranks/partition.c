#include "solver/ranks/partition.h"

#include "kernels/runtime/backend.h"

static void compare_descriptors(struct queue *queue, const struct descriptor *d)
{
    const cgsolve_matrix *m = &d->matrix;
    const struct setting all[MOST_SETTINGS] = {{"size n", m->n},
                                               {"format", m->format + 8 * d->transposed},
                                               {"triangle", m->triangle},
                                               {"value_type", m->value_type}};
    const char *differs = ranks_first_difference(queue, all);
    if (differs)
        queue_fail(queue, CGSOLVE_INVALID_MATRIX, "the matrix's %s is not the same on all ranks",
                   differs);
}

static void cut_rows(struct partition *partition, const cgsolve_matrix *m)
{
    struct queue *queue = partition->memory.queue;
    const int ranks = count_ranks(queue);
    const int64_t *given = ranks_cuts(&partition->memory, m->own_rows);
    int64_t *cuts = arena_host(&partition->memory, ranks + 1, sizeof *cuts);
    if (!cuts)
        return;
    if (given[ranks] != m->n)
        queue_fail(queue, CGSOLVE_INVALID_MATRIX,
                   "the ranks' own_rows come to %lld, and the matrix has %lld rows",
                   (long long)given[ranks], (long long)m->n);
    for (int rank = 0; rank <= ranks; rank++) {
        const int64_t nearest = (given[rank] + TILE / 2) / TILE * TILE;
        cuts[rank] = given[rank] < m->n && nearest < m->n ? nearest : m->n;
    }
    partition->given_rows = m->own_rows;
    partition->given_cuts = given;
    partition->cuts = cuts;
}

struct range whole_rows(const struct partition *partition, int rank)
{
    const int64_t first = partition->cuts[rank], end = partition->cuts[rank + 1];
    const int64_t n = partition->cuts[count_ranks(partition->memory.queue)];
    if (first == end)
        return (struct range){0, 0};
    return (struct range){first > 0 ? first - FRINGE : 0, end + FRINGE < n ? end + FRINGE : n};
}

/* A window only grows, so that matrices which take turns soon share one. */
const struct window *settle_window(struct partition *partition, struct row_set *ghosts)
{
    struct arena *memory = &partition->memory;
    struct queue *queue = memory->queue;
    const struct range whole = whole_rows(partition, own_rank(queue));
    include_rows(ghosts, whole.first, whole.end);
    if (partition->window && !ranks_maximum(queue, !holds_all(partition->window, ghosts)))
        return queue_ok(queue) ? partition->window : NULL;
    if (partition->window)
        include_window(ghosts, partition->window);

    const struct window *window = make_tiled_window(memory, partition->cuts, ghosts);
    if (!window)
        return NULL;
    const struct stretch given = {partition->given_cuts[own_rank(queue)], partition->given_rows};
    partition->window = window;
    partition->inward = route_into(memory, window, partition->given_cuts);
    partition->outward = make_route(memory, partition->cuts, &given, 1);
    return queue_ok(queue) ? window : NULL;
}

void take_window(struct arena *staging, struct descriptor *d, struct partition *partition)
{
    struct queue *queue = staging->queue;
    compare_descriptors(queue, d);
    if (!partition->cuts)
        cut_rows(partition, &d->matrix);
    else if (d->matrix.own_rows != partition->given_rows)
        queue_fail(queue, CGSOLVE_INVALID_MATRIX,
                   "rank %d brings %lld rows of the new matrix, and brought %lld of the solver's",
                   own_rank(queue), (long long)d->matrix.own_rows,
                   (long long)partition->given_rows);
    if (!ranks_agree(queue))
        return;
    if (d->matrix.format == CGSOLVE_MATRIX_FREE)
        settle_window(partition, &(struct row_set){staging});
    else if (!d->diagonals || !take_diagonals_in(staging, d, partition))
        take_entries_in(staging, d, partition);
    if (queue_ok(queue))
        d->matrix.n = partition->window->rows;
}

void *room_to_fill(struct arena *memory, int64_t count, size_t size)
{
    return device_memory_is(memory->queue->device, CGSOLVE_HOST_MEMORY)
               ? arena_alloc(memory, count, size)
               : arena_host_room(memory, count, size);
}

void take_vector_in(struct queue *queue, const struct partition *partition, const double *callers,
                    double *on_window)
{
    struct arena scratch = {queue};
    const double *held = arena_to_device(&scratch, callers, partition->given_rows, sizeof *held);
    queue_move(queue, partition->inward, held, on_window, sizeof *held);
    arena_free(&scratch);
}

void give_vector_out(struct queue *queue, const struct partition *partition,
                     const double *on_window, double *callers)
{
    struct arena scratch = {queue};
    const int64_t rows = partition->given_rows;
    double *to =
        queue_on_device(queue, callers) ? callers : arena_alloc(&scratch, rows, sizeof *to);
    queue_move(queue, partition->outward, own_part(partition->window, on_window, sizeof *to), to,
               sizeof *to);
    queue_copy(queue, callers, to, to != callers ? rows * sizeof *to : 0);
    arena_free(&scratch);
}
