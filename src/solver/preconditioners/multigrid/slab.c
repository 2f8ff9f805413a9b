#include "solver/preconditioners/multigrid/slab.h"

#include "kernels/runtime/share.h"

static int least(int64_t a, int64_t b)
{
    return (int)(a < b ? a : b);
}

static int most(int64_t a, int64_t b)
{
    return (int)(a > b ? a : b);
}

static struct planes closed_up(struct planes p)
{
    return has_gap(p) && p.end >= p.tail ? (struct planes){0, p.side, p.side, p.side} : p;
}

struct planes planes_around(const struct queue *queue, const int64_t *cuts,
                            const struct grid *whole, int below, int above)
{
    const int side = whole->side[Z_AXIS];
    const int64_t first = cuts[own_rank(queue)] - below, end = cuts[own_rank(queue) + 1] + above;
    if (!whole->periodic[Z_AXIS] || (first >= 0 && end <= side))
        return (struct planes){most(first, 0), least(end, side), side, side};
    if (end - first >= side)
        return (struct planes){0, side, side, side};
    return first < 0 ? (struct planes){0, (int)end, (int)first + side, side}
                     : (struct planes){0, (int)(end - side), (int)first, side};
}

static struct planes in_steps(struct planes p, int step)
{
    const int end_step = has_gap(p) ? step : 2;
    p.first -= p.first % step;
    p.end = least(((int64_t)p.end + end_step - 1) / end_step * end_step, p.side);
    p.tail -= has_gap(p) ? p.tail % step : 0;
    return closed_up(p);
}

static struct planes both(struct planes a, struct planes b)
{
    if (has_gap(b) && !has_gap(a))
        return both(b, a);
    if (has_gap(a) && !has_gap(b) && b.first > a.end)
        return closed_up((struct planes){0, a.end, least(a.tail, b.first), a.side});
    return closed_up((struct planes){least(a.first, b.first), most(a.end, b.end),
                                     least(a.tail, b.tail), a.side});
}

static int halved(int64_t plane, int axes)
{
    return (int)(axes >> Z_AXIS & 1 ? (plane + 1) / 2 : plane);
}

struct planes coarser_planes(struct planes fine, int axes)
{
    return (struct planes){halved(fine.first, axes), halved(fine.end, axes),
                           halved(fine.tail, axes), halved(fine.side, axes)};
}

/* A coarse plane goes with the fine one that it keeps. */
const int64_t *coarser_cuts(struct arena *memory, const int64_t *fine, int axes)
{
    int64_t *cuts = arena_host(memory, count_ranks(memory->queue) + 1, sizeof *cuts);
    for (int rank = 0; cuts && rank <= count_ranks(memory->queue); rank++)
        cuts[rank] = halved(fine[rank], axes);
    return cuts;
}

const int64_t *scaled_cuts(struct arena *memory, const int64_t *cuts, int64_t factor, bool tiled)
{
    const int ranks = count_ranks(memory->queue), step = tiled ? TILE : 1;
    int64_t *scaled = arena_host(memory, ranks + 1, sizeof *scaled);
    for (int rank = 0; scaled && rank <= ranks; rank++) {
        const int64_t cut = (cuts[rank] * factor + step - 1) / step * step;
        scaled[rank] = cut < cuts[ranks] * factor ? cut : cuts[ranks] * factor;
    }
    return scaled;
}

struct grid grid_of_slab(struct grid whole, struct planes held)
{
    whole.side[Z_AXIS] = count_planes(held);
    return whole;
}

const struct route *route_to_planes(struct arena *memory, const int64_t *cuts, int64_t area,
                                    struct planes wanted, struct planes held)
{
    const struct stretch both_ends[] = {{wanted.first * area, (wanted.end - wanted.first) * area,
                                         place_of_plane(held, wanted.first) * area},
                                        {wanted.tail * area, (wanted.side - wanted.tail) * area,
                                         place_of_plane(held, wanted.tail) * area}};
    return make_route(memory, cuts, both_ends, 2);
}

/* It also covers the own tiles. */
static const struct route *route_to_depth(struct arena *memory, const struct slab *slab,
                                          const struct grid *whole, int depth)
{
    const struct planes wanted =
        planes_around(memory->queue, slab->cuts, whole, depth, most(depth, overhang_of(whole)));
    return route_to_planes(memory, slab->cuts, 1, wanted, slab->held);
}

static struct tiling_of_points tile_points(struct arena *memory, const struct slab *slab, int area)
{
    const int64_t *cuts = scaled_cuts(memory, slab->cuts, area, true);
    if (!cuts)
        return (struct tiling_of_points){0};
    const int rank = own_rank(memory->queue), count = (int)(cuts[rank + 1] - cuts[rank]);
    const int first =
        count > 0 ? slab->first * area + (int)(cuts[rank] - slab->cuts[rank] * area) : 0;
    return (struct tiling_of_points){cuts, make_share(memory, cuts, 0), first, first + count};
}

const struct slab *make_slab(struct arena *memory, const int64_t *cuts, const struct grid *whole,
                             const struct planes *at_least, int step, bool gathered)
{
    struct queue *queue = memory->queue;
    struct slab *slab = arena_host(memory, 1, sizeof *slab);
    if (!slab)
        return NULL;
    /* The last own tile may end some planes further on, and its rows have neighbours. */
    const int side = whole->side[Z_AXIS], area = area_of_plane(whole), rank = own_rank(queue);
    const int above = most(GHOST_PLANES, overhang_of(whole) + 1);
    const bool wraps =
        whole->periodic[Z_AXIS] && (cuts[rank] < GHOST_PLANES || cuts[rank + 1] + above > side);
    struct planes live = in_steps(planes_around(queue, cuts, whole, GHOST_PLANES, above), 2);
    const struct planes held = gathered ? (struct planes){0, side, side, side}
                                        : in_steps(both(live, at_least ? *at_least : live), step);
    live = gathered || wraps ? held : live;
    if ((int64_t)count_planes(held) * area > CGSOLVE_MAX_ROWS) {
        queue_fail(queue, CGSOLVE_NO_MEMORY, "one rank cannot hold %d planes of %d points",
                   count_planes(held), area);
        return NULL;
    }
    const int first = place_of_plane(held, (int)cuts[rank]);
    *slab = (struct slab){cuts,  first,   first + (int)(cuts[rank + 1] - cuts[rank]), held, live,
                          wraps, gathered};
    slab->to_held = route_to_planes(memory, cuts, 1, held, held);
    slab->for_b = gathered ? slab->to_held : route_to_depth(memory, slab, whole, B_DEPTH);
    slab->for_x = route_to_depth(memory, slab, whole, X_DEPTH);
    slab->for_second_visit = route_to_depth(memory, slab, whole, GHOST_PLANES);
    slab->tiles = tile_points(memory, slab, area);
    return queue_ok(queue) ? slab : NULL;
}

void clear_top(struct queue *queue, void *array, const struct grid *grid, struct planes held,
               size_t size)
{
    const size_t bytes = area_of_plane(grid) * size;
    if (!grid->periodic[Z_AXIS] && held.end < held.side && queue_ok(queue))
        queue_zero(queue, (char *)array + (count_planes(held) - 1) * bytes, bytes);
}

void fill_stencil(struct queue *queue, const struct route *route, int points,
                  const struct stencil *held, int first_held, const struct stencil *to,
                  struct planes planes)
{
    const size_t size = entry_size(to->shape.form);
    for (int slot = 0; slot <= to->count && queue_ok(queue); slot++) { /* the row sums are last */
        char *entries = (char *)to->couplings + slot * to->pitch * size;
        queue_move(queue, route, (char *)held->couplings + (slot * held->pitch + first_held) * size,
                   entries, points * size);
        if (slot < to->count && to->step[slot][Z_AXIS] != 0)
            clear_top(queue, entries, &to->grid, planes, size);
    }
}
