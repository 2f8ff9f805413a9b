/* The window of a matrix that is given as diagonals. It is one run of rows, so each diagonal simply
 * moves as a vector does. */
#include "solver/ranks/partition.h"

/* Those of the first rank that has rows, which the others must share. Returns false if not. */
static bool share_offsets(struct arena *staging, const struct descriptor *d,
                          const struct partition *partition, struct descriptor *window)
{
    struct queue *queue = staging->queue;
    const int root = owner_of(partition->given_cuts, count_ranks(queue), 0);
    ranks_broadcast(queue, root, &window->count, sizeof window->count);
    struct source_diagonal *shared = arena_host(staging, window->count, sizeof *shared);
    if (shared && own_rank(queue) == root)
        memcpy(shared, d->diagonals, d->count * sizeof *shared);
    ranks_broadcast(queue, root, shared, window->count * sizeof *shared);
    bool alike = shared && queue_ok(queue) && d->count == window->count;
    for (int k = 0; alike && k < d->count; k++)
        alike = d->diagonals[k].offset == shared[k].offset;
    window->diagonals = shared;
    return !ranks_maximum(queue, !alike && partition->given_rows > 0) && queue_ok(queue);
}

static int64_t reach_of(const struct descriptor *d)
{
    return d->count == 0 ? 0
                         : (int64_t)larger((double)-d->diagonals->offset,
                                           (double)d->diagonals[d->count - 1].offset);
}

/* A diagonal of the rank's own columns, in one piece on the device. */
static const void *in_one_piece(struct arena *scratch, const cgsolve_matrix *m, const char *values,
                                struct source_diagonal diagonal)
{
    const size_t size = size_of(scalar_of(m->value_type));
    const char *first = values + diagonal.start * size;
    if (m->format == CGSOLVE_DIAGONALS && m->width >= m->own_rows)
        return arena_to_device(scratch, first, m->own_rows, size);
    char *copy = arena_host(scratch, m->own_rows, size);
    if (m->format == CGSOLVE_DIAGONALS)
        queue_copy(scratch->queue, copy, first, m->width * size);
    for (int64_t j = 0; copy && m->format == CGSOLVE_BAND && j < m->own_rows; j++)
        memcpy(copy + j * size, first + j * m->stride * size, size);
    return arena_to_device(scratch, copy, m->own_rows, size);
}

static void move_diagonals(struct arena *staging, const struct descriptor *d,
                           const struct partition *partition, struct descriptor *window)
{
    struct queue *queue = staging->queue;
    struct arena on_host = {queue};
    const cgsolve_matrix *m = &d->matrix;
    const size_t size = size_of(scalar_of(m->value_type));
    const int64_t pitch = pitch_for(partition->window->rows);
    const char *given =
        m->format == CGSOLVE_BAND ? arena_to_host(&on_host, m->values, d->values, size) : m->values;
    window->values = window->count * pitch;
    char *values = arena_alloc(staging, window->values, size);
    for (int k = 0; k < window->count && queue_ok(queue); k++) {
        struct arena scratch = {queue};
        const void *held =
            m->own_rows > 0 ? in_one_piece(&scratch, m, given, d->diagonals[k]) : NULL;
        window->diagonals[k].start = k * pitch;
        queue_move(queue, partition->inward, held, values + k * pitch * size, size);
        arena_free(&scratch);
    }
    window->matrix.format = CGSOLVE_DIAGONALS;
    window->matrix.values = values;
    window->matrix.width = partition->window->rows;
    arena_free(&on_host);
}

bool take_diagonals_in(struct arena *staging, struct descriptor *d, struct partition *partition)
{
    struct queue *queue = staging->queue;
    struct descriptor window = *d;
    const int64_t n = d->matrix.n;
    if (!share_offsets(staging, d, partition, &window) ||
        reach_of(&window) > n / count_ranks(queue))
        return false;

    struct row_set ghosts = {staging};
    const struct range whole = whole_rows(partition, own_rank(queue));
    const int64_t first = whole.first - reach_of(&window), end = whole.end + reach_of(&window);
    if (whole.first < whole.end)
        include_rows(&ghosts, first > 0 ? first : 0, end < n ? end : n);
    if (!settle_window(partition, &ghosts) ||
        ranks_maximum(queue, partition->window->on_host.runs) > 1)
        return false;
    move_diagonals(staging, d, partition, &window);
    *d = window;
    return true;
}
