#include "kernels/runtime/share.h"

#include "kernels/ranks/kernels.h"
#include "kernels/runtime/backend.h"

static const int forms[] = {ANY, NO_SUCH_FORM};
const struct kernel REDUCE_F64 = {"REDUCE", sizeof(struct reduction), .forms = forms};

bool passes_through_host(const struct queue *queue)
{
    return !queue->ranks->direct && !device_memory_is(queue->device, CGSOLVE_HOST_MEMORY);
}

bool may_meet(struct queue *queue, const int *skip)
{
    int skipped = 0;
    if (skip && !queue->ranks->direct)
        queue_copy(queue, &skipped, skip, sizeof skipped);
    return !skipped && queue_ok(queue);
}

/* A copy through a host may fail at any time, so then each meeting needs a census of its own. */
bool all_are_ready(struct queue *queue)
{
    return queue->ranks->staged ? ranks_agree(queue) : queue_ok(queue);
}

void *stream_for_ranks(struct queue *queue)
{
    if (!queue->ranks->direct)
        return NULL;
    queue->ranks->in_flight |= !queue->capture;
    return queue->capture ? queue->capture : queue->device->stream;
}

static void reduce(struct queue *queue, struct reduction in)
{
    const cgsolve_ranks *transport = &queue->ranks->transport;
    const size_t bytes = in.on_host ? in.count * sizeof *in.words : 0;
    queue_copy(queue, in.on_host, in.words, bytes);
    if (all_are_ready(queue))
        ranks_worked(queue,
                     transport->reduce(transport->context, in.on_host ? in.on_host : in.words,
                                       in.count, (int)in.how, stream_for_ranks(queue)));
    queue_copy(queue, in.words, in.on_host, bytes);
}

static int64_t *room_on_host(struct arena *memory, int64_t count)
{
    return passes_through_host(memory->queue) ? arena_host_room(memory, count, sizeof(int64_t))
                                              : NULL;
}

void add_reduction_across_ranks(struct plan *plan, int64_t *words, int64_t count,
                                cgsolve_reduction how)
{
    if (plan->memory->queue->ranks)
        plan_add(plan, STEP(REDUCE, vector_shape(1, F64),
                            {words, count, how, room_on_host(plan->memory, count)}));
}

int run_reduction(struct queue *queue, const struct step *step)
{
    if (may_meet(queue, step->skip))
        reduce(queue, *(const struct reduction *)step->in);
    return 1;
}

static int64_t parts_of(int64_t count)
{
    return (count + TILE - 1) / TILE;
}

/* Where each block's words start in a record, and then their number. */
static int *lay_out_record(struct arena *scratch, const int64_t *cuts, int blocks)
{
    const int ranks = count_ranks(scratch->queue);
    const int64_t tiles = parts_of(cuts[ranks]);
    int *places = arena_host(scratch, blocks + 1, sizeof *places);
    for (int rank = 1; places && rank < ranks; rank++) {
        const int64_t cut = parts_of(cuts[rank]), left = tiles - cut / TILE * TILE;
        if (cut % TILE != 0 && cut < tiles)
            places[cut / TILE + 1] = left < TILE ? (int)left : TILE;
    }
    for (int block = 0; places && block < blocks; block++)
        places[block + 1] = places[block] + (places[block + 1] > 0 ? places[block + 1] : 1);
    return places;
}

/* Behind each total's sums of blocks, there is room for the sums of those. */
static int pitch_of(const struct share *share)
{
    return share->blocks + tiles_of(share->blocks) + 4;
}

const struct share *make_share(struct arena *memory, const int64_t *cuts, int first_tile)
{
    struct queue *queue = memory->queue;
    struct share *share = arena_host(memory, 1, sizeof *share);
    if (!share)
        return NULL;
    const int rank = own_rank(queue);
    *share = (struct share){first_tile, parts_of(cuts[rank]), parts_of(cuts[rank + 1]),
                            (int)parts_of(parts_of(cuts[count_ranks(queue)]))};
    const int *places = lay_out_record(memory, cuts, share->blocks);
    share->words = places ? places[share->blocks] : 0;
    share->places = arena_to_device(memory, places, share->blocks + 1, sizeof *places);
    share->records = arena_zeros(memory, share->words, MOST_TOTALS * sizeof *share->records);
    share->on_host = room_on_host(memory, (int64_t)MOST_TOTALS * share->words);
    share->block_sums = arena_zeros(memory, pitch_of(share), MOST_TOTALS * sizeof(double));
    return share;
}

void finish_across_ranks(struct queue *queue, const struct share *share,
                         const struct tile_sums *sums)
{
    if (!may_meet(queue, sums->skip))
        return;
    const int totals = count_totals(sums->traits);
    const struct recording in = {*share, sums->partials, sums->pitch, pitch_of(share),
                                 sums->traits};
    const struct shape blocks = {totals * share->blocks, F64, WHOLE_WARP, .row_cost = TILE};
    queue_run(queue, STEP(FILL_RECORDS, blocks, in));
    reduce(queue, (struct reduction){share->records, (int64_t)totals * share->words, CGSOLVE_SUM,
                                     share->on_host});
    queue_run(queue, STEP(READ_RECORDS, blocks, in));

    struct tile_sums of_blocks = *sums;
    of_blocks.partials = share->block_sums;
    of_blocks.pitch = pitch_of(share);
    of_blocks.tiles = share->blocks;
    if (queue_ok(queue))
        queue->device->backend->finish(queue, &of_blocks);
}
