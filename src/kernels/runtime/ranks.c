/* What the hosts of the ranks tell each other. */
#include "kernels/runtime/ranks.h"

void ranks_reduce(struct queue *queue, int64_t *words, int64_t count, cgsolve_reduction how)
{
    if (!queue->ranks || !ranks_agree(queue) || count == 0)
        return;
    const cgsolve_ranks *transport = &queue->ranks->transport;
    ranks_worked(queue, transport->reduce(transport->context, words, count, (int)how, NULL));
}

int64_t ranks_sum(struct queue *queue, int64_t own)
{
    ranks_reduce(queue, &own, 1, CGSOLVE_SUM);
    return own;
}

int64_t ranks_maximum(struct queue *queue, int64_t own)
{
    ranks_reduce(queue, &own, 1, CGSOLVE_MAXIMUM);
    return own;
}

int64_t ranks_minimum(struct queue *queue, int64_t own)
{
    return ~ranks_maximum(queue, ~own);
}

const char *ranks_first_difference(struct queue *queue, const struct setting *own)
{
    int64_t extremes[2 * MOST_SETTINGS];
    for (int k = 0; k < MOST_SETTINGS; k++) {
        extremes[k] = own[k].value;
        extremes[MOST_SETTINGS + k] = ~own[k].value;
    }
    ranks_reduce(queue, extremes, (int64_t)2 * MOST_SETTINGS, CGSOLVE_MAXIMUM);
    for (int k = 0; k < MOST_SETTINGS; k++)
        if (extremes[k] != ~extremes[MOST_SETTINGS + k])
            return own[k].name;
    return NULL;
}

bool ranks_differ(struct queue *queue, int64_t own)
{
    return ranks_first_difference(queue, (struct setting[MOST_SETTINGS]){{"", own}}) != NULL;
}

void ranks_broadcast(struct queue *queue, int root, void *data, size_t bytes)
{
    struct arena scratch = {queue};
    const int64_t count = (int64_t)((bytes + sizeof(int64_t) - 1) / sizeof(int64_t));
    int64_t *words = arena_host(&scratch, count, sizeof *words);
    if (words && own_rank(queue) == root)
        memcpy(words, data, bytes);
    ranks_reduce(queue, words, count, CGSOLVE_SUM);
    if (words && queue_ok(queue))
        memcpy(data, words, bytes);
    arena_free(&scratch);
}

/* The counts lie from cuts[1] on. */
static int64_t *accumulated(const struct queue *queue, int64_t *cuts)
{
    for (int rank = 0; cuts && rank < count_ranks(queue); rank++)
        cuts[rank + 1] += cuts[rank];
    return queue_ok(queue) ? cuts : NULL;
}

int64_t *ranks_cuts(struct arena *memory, int64_t own)
{
    struct queue *queue = memory->queue;
    int64_t *cuts = arena_host(memory, count_ranks(queue) + 1, sizeof *cuts);
    if (cuts)
        cuts[own_rank(queue) + 1] = own;
    ranks_reduce(queue, cuts, count_ranks(queue) + 1, CGSOLVE_SUM);
    return accumulated(queue, cuts);
}

static cgsolve_message message_with(struct parcels parcels, int rank, size_t size)
{
    return (cgsolve_message){rank, .data = (char *)parcels.items + parcels.cuts[rank] * size,
                             (parcels.cuts[rank + 1] - parcels.cuts[rank]) * (int64_t)size};
}

/* With `to_all`, every rank is sent this rank's own parcel. */
static void exchange(struct queue *queue, struct parcels outgoing, struct parcels incoming,
                     size_t size, bool to_all)
{
    struct arena scratch = {queue};
    const int ranks = count_ranks(queue), own = own_rank(queue);
    cgsolve_message *messages = arena_host(&scratch, (int64_t)2 * ranks, sizeof *messages);
    int count = 0;
    for (int rank = 0; messages && rank < ranks; rank++) {
        cgsolve_message out = message_with(outgoing, to_all ? own : rank, size);
        cgsolve_message in = message_with(incoming, rank, size);
        out.rank = rank;
        in.incoming = true;
        if (rank == own)
            memmove(in.data, out.data, in.bytes);
        if (rank != own && in.bytes > 0)
            messages[count++] = in;
        if (rank != own && out.bytes > 0)
            messages[count++] = out;
    }
    if (ranks_agree(queue) && count > 0) {
        const cgsolve_ranks *transport = &queue->ranks->transport;
        ranks_worked(queue, transport->exchange(transport->context, messages, count, NULL));
    }
    arena_free(&scratch);
}

struct parcels ranks_deliver(struct arena *memory, struct parcels outgoing, size_t size)
{
    struct queue *queue = memory->queue;
    const int ranks = count_ranks(queue);
    int64_t *one_each = arena_host(memory, ranks + 1, sizeof *one_each);
    int64_t *counts = arena_host(memory, ranks, sizeof *counts);
    struct parcels incoming = {.cuts = arena_host(memory, ranks + 1, sizeof(int64_t))};
    if (!queue_ok(queue))
        return (struct parcels){0};
    for (int rank = 0; rank < ranks; rank++) {
        one_each[rank + 1] = rank + 1;
        counts[rank] = outgoing.cuts[rank + 1] - outgoing.cuts[rank];
    }
    exchange(queue, (struct parcels){counts, one_each},
             (struct parcels){incoming.cuts + 1, one_each}, sizeof *counts, false);
    if (accumulated(queue, incoming.cuts))
        incoming.items = arena_host_room(memory, incoming.cuts[ranks], size);
    if (incoming.items)
        exchange(queue, outgoing, incoming, size, false);
    return queue_ok(queue) ? incoming : (struct parcels){0};
}

struct parcels ranks_gather(struct arena *memory, const void *own, int64_t count, size_t size)
{
    struct queue *queue = memory->queue;
    struct parcels all = {.cuts = ranks_cuts(memory, count)};
    all.items = all.cuts ? arena_host_room(memory, all.cuts[count_ranks(queue)], size) : NULL;
    if (!all.items)
        return (struct parcels){0};
    if (count > 0)
        memcpy(message_with(all, own_rank(queue), size).data, own, count * size);
    exchange(queue, all, all, size, true);
    return queue_ok(queue) ? all : (struct parcels){0};
}

int64_t to_cursors(int64_t *places, int64_t count)
{
    int64_t sum = 0;
    for (int64_t k = 1; k <= count; k++) {
        const int64_t own = places[k];
        places[k] = sum;
        sum += own;
    }
    return sum;
}

int owner_of(const int64_t *cuts, int ranks, int64_t at)
{
    int rank = 0;
    for (int left = ranks; left > 1; left -= left / 2)
        rank += cuts[rank + left / 2] <= at ? left / 2 : 0;
    return rank;
}
