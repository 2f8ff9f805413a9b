/* Working a route out: each rank asks the holders for what it wants. */
#include "kernels/runtime/route.h"

#include "kernels/runtime/ranks.h"

/* Cuts the stretches where their holders change. */
static struct parcels address(struct arena *scratch, const int64_t *cuts,
                              const struct stretch *wanted, int64_t count)
{
    const int ranks = count_ranks(scratch->queue);
    struct stretch *requests = arena_host_room(scratch, count + ranks, sizeof *requests);
    int64_t *firsts = arena_host(scratch, ranks + 1, sizeof *firsts), made = 0;
    int rank = 0;
    for (int64_t k = 0; firsts && k < count; k++)
        for (struct stretch left = wanted[k]; left.count > 0;) {
            while (cuts[rank + 1] <= left.first)
                firsts[++rank] = made;
            const int64_t held = cuts[rank + 1] - left.first;
            const int64_t part = held < left.count ? held : left.count;
            requests[made++] = (struct stretch){left.first, part, left.place};
            left = (struct stretch){left.first + part, left.count - part, left.place + part};
        }
    while (firsts && rank < ranks)
        firsts[++rank] = made;
    return (struct parcels){requests, firsts};
}

/* Stretches that arrive side by side are one message. Without `legs`, this only counts those. */
static int join_stretches(struct parcels requests, int ranks, int64_t first_held, struct leg *legs)
{
    const struct stretch *all = requests.items;
    int count = 0;
    for (int rank = 0; rank < ranks; rank++)
        for (const struct stretch *s = all + requests.cuts[rank], *first = s;
             s < all + requests.cuts[rank + 1]; s++) {
            const bool goes_on = s > first && s->place == s[-1].place + s[-1].count;
            if (legs && goes_on) {
                legs[count - 1].packed |= s->first != s[-1].first + s[-1].count;
                legs[count - 1].count += s->count;
            } else if (legs) {
                legs[count] = (struct leg){rank, false, s->first - first_held, s->place, s->count};
            }
            count += !goes_on;
        }
    return count;
}

static struct legs legs_of(struct arena *memory, struct parcels requests, int64_t first_held)
{
    const int ranks = count_ranks(memory->queue);
    struct legs legs = {.count = join_stretches(requests, ranks, first_held, NULL)};
    legs.of = arena_host(memory, legs.count, sizeof *legs.of);
    if (!legs.of)
        return (struct legs){0};
    join_stretches(requests, ranks, first_held, legs.of);
    for (int k = 0; k < legs.count; k++)
        legs.elements += legs.of[k].rank != own_rank(memory->queue) ? legs.of[k].count : 0;
    return legs;
}

static void plan_packing(struct arena *memory, struct route *route, const struct stretch *asked,
                         int64_t first_held)
{
    struct arena scratch = {memory->queue};
    struct leg *end = route->outgoing.of + route->outgoing.count;
    for (const struct leg *leg = route->outgoing.of; leg < end; leg++)
        route->packed += leg->packed ? leg->count : 0;
    int64_t *packing = arena_host_room(&scratch, route->packed, sizeof *packing), next = 0;
    for (struct leg *leg = route->outgoing.of; packing && leg < end; leg++) {
        leg->from = leg->packed ? next : leg->from;
        for (int64_t left = leg->count; left > 0; left -= asked++->count)
            for (int64_t k = 0; leg->packed && k < asked->count; k++)
                packing[next++] = asked->first - first_held + k;
    }
    if (route->packed > 0)
        route->packing = arena_copy(memory, packing, route->packed, sizeof *packing);
    arena_free(&scratch);
}

const struct route *make_route(struct arena *memory, const int64_t *cuts,
                               const struct stretch *wanted, int64_t count)
{
    struct queue *queue = memory->queue;
    struct arena scratch = {queue};
    struct route *route = arena_host(memory, 1, sizeof *route);
    const struct parcels requests = address(&scratch, cuts, wanted, count);
    const struct parcels asked = ranks_deliver(&scratch, requests, sizeof *wanted);
    if (requests.cuts && asked.cuts) {
        const int64_t first_held = cuts[own_rank(queue)];
        route->incoming = legs_of(memory, requests, 0);
        route->outgoing = legs_of(memory, asked, first_held);
        if (queue_ok(queue))
            plan_packing(memory, route, asked.items, first_held);
    }
    arena_free(&scratch);
    return route;
}
