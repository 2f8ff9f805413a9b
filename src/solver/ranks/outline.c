/* The whole matrix's counts and offsets, which a window with gaps does not show. */
#include "kernels/ranks/kernels.h"
#include "solver/matrix/stored.h"
#include "solver/sorting/sorting.h"

struct offset_list {
    int64_t *of;
    int64_t count;
};

static struct offset_list distinct(struct offset_list list)
{
    return (struct offset_list){list.of,
                                sort_distinct(list.of, list.count, sizeof *list.of, by_int64)};
}

/* Gives the totals of OUTLINE_ROWS too. */
static struct offset_list own_offsets(struct arena *scratch, const struct stored_matrix *a,
                                      struct border border, struct totals *totals)
{
    struct queue *queue = scratch->queue;
    struct outlining in = {a->reference, border, numbering_of(a->window),
                           arena_zeros(scratch, a->n, 1), .room = a->n};
    int64_t far = in.room;
    do {
        in.room = far > in.room ? far : in.room;
        in.far = arena_alloc(scratch, in.room + 1, sizeof *in.far);
        queue_zero(queue, in.far, sizeof *in.far);
        *totals = queue_measure(queue, STEP(OUTLINE_ROWS, in.a.shape, in));
        queue_copy(queue, &far, in.far, sizeof far);
    } while (ranks_maximum(queue, far > in.room) && queue_ok(queue));

    const uint8_t *near = arena_to_host(scratch, in.near, a->n, 1);
    struct offset_list list = {arena_host_room(scratch, far + a->n, sizeof *list.of), far};
    if (!list.of)
        return (struct offset_list){0};
    queue_copy(queue, list.of, in.far + 1, far * sizeof *list.of);
    for (int offset = 1; offset < a->n; offset++)
        if (near[offset])
            list.of[list.count++] = offset;
    return list;
}

/* Each rank gets those of all ranks' offsets that leave its own remainder. */
static struct offset_list share_out(struct arena *scratch, struct offset_list own)
{
    const int ranks = count_ranks(scratch->queue);
    int64_t *cuts = arena_host(scratch, ranks + 1, sizeof *cuts);
    for (int64_t k = 0; cuts && k < own.count; k++)
        cuts[own.of[k] % ranks + 1]++;
    int64_t *sorted =
        cuts ? arena_host_room(scratch, to_cursors(cuts, ranks), sizeof *sorted) : NULL;
    for (int64_t k = 0; sorted && k < own.count; k++)
        sorted[cuts[own.of[k] % ranks + 1]++] = own.of[k];
    const struct parcels got =
        ranks_deliver(scratch, (struct parcels){sorted, cuts}, sizeof *sorted);
    return distinct((struct offset_list){got.items, got.cuts ? got.cuts[ranks] : 0});
}

static struct outline outline_with(struct stored_matrix *a, struct border border)
{
    struct queue *queue = a->memory.queue;
    struct arena scratch = {queue};
    struct totals totals;
    const struct offset_list own = share_out(&scratch, own_offsets(&scratch, a, border, &totals));
    struct outline whole = {a->whole.n, (int64_t)totals.of[OUTLINE_NONZEROS],
                            (int64_t)totals.of[OUTLINE_REACH], ranks_sum(queue, own.count)};
    if (whole.uppers <= FEW_OFFSETS) {
        const struct parcels all = ranks_gather(&scratch, own.of, own.count, sizeof *own.of);
        int64_t *offsets = arena_host(&a->memory, whole.uppers + 1, sizeof *offsets);
        if (all.items && offsets)
            memcpy(offsets + 1, distinct((struct offset_list){all.items, whole.uppers}).of,
                   whole.uppers * sizeof *offsets);
        whole.offsets = offsets;
    }
    arena_free(&scratch);
    return whole;
}

void outline_across_ranks(struct stored_matrix *a)
{
    a->whole = outline_with(a, (struct border){0});
    const struct border border = a->known.values.border;
    const struct outline given = border.starts ? outline_with(a, border) : a->whole;
    a->given.nonzeros = given.nonzeros + a->known_rows;
    a->given.diagonals = 2 * given.uppers + (a->given.nonzeros > 0);
    a->given.half_bandwidth = given.half_bandwidth;
}
