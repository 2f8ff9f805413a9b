/* A rank's part of a level: its own planes of the slowest axis, and some on either side. The
 * kernels take that for a small grid. What they make of its outer planes is wrong, but finite, and
 * the next move replaces it before it can spread to the own ones. */
#pragma once

#include "kernels/multigrid/stencil.h"
#include "solver/ranks/window.h"

/* Those from `first` up to `end`, and then from `tail` up to the `side`. A periodic axis thus keeps
 * its true ends, and leaves planes out in the middle. */
struct planes {
    int first, end, tail, side;
};

/* Own points that begin at a whole tile, for sums. */
struct tiling_of_points {
    const int64_t *cuts;
    const struct share *share;
    int first, end; /* among the held ones */
};

struct slab {
    const int64_t *cuts;      /* of the planes */
    int first, end;           /* the own ones, among those held */
    struct planes held, live; /* the second are those that vectors are kept right on */
    bool wraps;               /* those go round the ends of a periodic axis */
    bool gathered;            /* it holds all, and works on all */
    /* A plane at a time: to all that are held, and as deep as a visit reads b, the level above
     * reads x, and a second visit does. */
    const struct route *to_held, *for_b, *for_x, *for_second_visit;
    struct tiling_of_points tiles;
};

/* How deep those are. A visit leaves x right on the own planes. */
enum { X_DEPTH = 2, B_DEPTH = 3, GHOST_PLANES = 4 };

static inline int count_planes(struct planes p)
{
    return p.end - p.first + p.side - p.tail;
}

static inline bool has_gap(struct planes p)
{
    return p.tail < p.side;
}

/* Where plane z of the whole grid lies. */
static inline int place_of_plane(struct planes held, int z)
{
    return z < held.tail ? z - held.first : held.end - held.first + z - held.tail;
}

static inline int area_of_plane(const struct grid *grid)
{
    return grid->line * grid->side[Y_AXIS];
}

/* The planes past the own ones that the last own tile may reach into. */
static inline int overhang_of(const struct grid *grid)
{
    return area_of_plane(grid) % TILE ? TILE / area_of_plane(grid) + 1 : 0;
}

static inline bool is_cut(const struct slab *slab)
{
    return slab && !slab->gathered;
}

/* Of the rank's own planes, with so many below and above. */
struct planes planes_around(const struct queue *queue, const int64_t *cuts,
                            const struct grid *whole, int below, int above);

/* What halving the slowest axis leaves, if it is among `axes`. */
struct planes coarser_planes(struct planes fine, int axes);
const int64_t *coarser_cuts(struct arena *memory, const int64_t *fine, int axes);

/* It holds the planes `at_least`, and starts at a multiple of `step`, which is even. */
const struct slab *make_slab(struct arena *memory, const int64_t *cuts, const struct grid *whole,
                             const struct planes *at_least, int step, bool gathered);

/* The grid of the planes that are held. */
struct grid grid_of_slab(struct grid whole, struct planes held);

/* From elements at these cuts, of which a plane has `area`, to the planes `wanted` among `held`. */
const struct route *route_to_planes(struct arena *memory, const int64_t *cuts, int64_t area,
                                    struct planes wanted, struct planes held);

/* The cuts times a factor, and then moved up to whole tiles if `tiled`. */
const int64_t *scaled_cuts(struct arena *memory, const int64_t *cuts, int64_t factor, bool tiled);

/* Nothing may reach the grid's first plane round the ends of the held ones. */
void clear_top(struct queue *queue, void *array, const struct grid *grid, struct planes held,
               size_t size);

/* Fills all of a stencil from the entries that `held` has from `first_held` on. The route's
 * elements are so many of its points. */
void fill_stencil(struct queue *queue, const struct route *route, int points,
                  const struct stencil *held, int first_held, const struct stencil *to,
                  struct planes planes);
