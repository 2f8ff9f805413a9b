/* The levels of structured multigrid as the cycle uses them. No step works in place, so a level
 * keeps its presmoothed x in `spare` until the prolongation, and `x` is free in between. */
#include "solver/preconditioners/multigrid/multigrid.h"

static void add_on_grid(struct plan *plan, const struct grid_level *level, struct step step,
                        int slab_rows, int64_t slab_points)
{
    const struct stencil *a = &level->a;
    const int64_t area = a->n / a->grid.side[Z_AXIS];
    const int64_t reach = a->directions & ~STAR_3D ? 2 * area : area;
    if (level->columns == 0 && reach < a->n)
        step.footprint = (struct footprint){a->n, (int)reach, slab_rows, slab_points};
    plan_add(plan, step);
}

struct shape on_own_tiles(const struct grid_level *level, struct shape points)
{
    if (is_cut(level->slab)) {
        points.first = level->slab->tiles.first;
        points.rows = level->slab->tiles.end;
        points.share = level->slab->tiles.share;
    }
    return points;
}

struct step to_depth(const struct grid_level *level, struct step step, int rows, int planes,
                     int depth)
{
    const struct slab *slab = level->slab;
    struct shape *shape = &step.shape;
    if (depth == OWN_TILES) {
        *shape = on_own_tiles(level, *shape);
    } else if (is_cut(slab) && !slab->wraps) {
        const int first = slab->first - depth, end = (slab->end + depth + planes - 1) / planes;
        shape->first = first > 0 ? first / planes * rows : 0;
        shape->rows =
            slab->first < slab->end ? (int)smaller((double)end * rows, shape->rows) : shape->first;
    }
    return step;
}

void add_on_points(struct plan *plan, const struct grid_level *level, struct step step, int depth)
{
    add_on_grid(plan, level, to_depth(level, step, area_of_plane(&level->a.grid), 1, depth), 1, 1);
}

void add_on_slabs(struct plan *plan, const struct grid_level *level, struct step step, int rows,
                  int planes, int depth)
{
    add_on_grid(plan, level, to_depth(level, step, rows, planes, depth), rows,
                (int64_t)area_of_plane(&level->a.grid) * planes);
}

static void add_planes(struct plan *plan, const struct grid_level *level, const struct route *route,
                       const float *v)
{
    const int64_t area = area_of_plane(&level->a.grid);
    add_refresh(plan, route, v + level->slab->first * area, (float *)v, area * sizeof *v);
}

void add_ghost_planes(struct plan *plan, const struct grid_level *level, const float *x)
{
    if (is_cut(level->slab))
        add_planes(plan, level, level->slab->for_x, x);
}

/* The next level's vector, as this one's transfer sees it. */
static float *image_in(const struct grid_level *level, const float *coarse)
{
    if (!is_cut(level->slab) || level->on_image)
        return level->on_image ? level->on_image : (float *)coarse;
    const int first = place_of_plane(level[1].slab->held, level->image.first);
    return (float *)coarse + (int64_t)first * area_of_plane(&level[1].a.grid);
}

static void add_image_copies(struct plan *plan, const struct grid_level *level, const float *coarse,
                             bool to_image)
{
    const struct planes image = level->image;
    const int64_t area = area_of_plane(&level[1].a.grid);
    const int firsts[] = {0, image.tail}, ends[] = {image.end, image.side};
    for (int k = 0; level->on_image && k < 2; k++) {
        float *own = level->on_image + place_of_plane(image, firsts[k]) * area;
        float *other = (float *)coarse + place_of_plane(level[1].slab->held, firsts[k]) * area;
        add_copy(plan, to_image ? own : other, to_image ? other : own,
                 (ends[k] - firsts[k]) * area * sizeof *own);
    }
}

static struct shape over_columns(const struct grid_level *level, struct shape points)
{
    points.rows *= level->columns > 0 ? level->columns : 1;
    points.form |= level->columns > 0 ? COLUMNS : 0;
    return points;
}

#define SMOOTHING(id, level, ...) \
    STEP(id, over_columns(level, (level)->a.shape), {(level)->a, (level)->columns, __VA_ARGS__})

void add_sweep(struct plan *plan, const struct grid_level *level, const float *b, const float *x,
               float *to, float weight, int depth)
{
    add_on_points(plan, level, SMOOTHING(SWEEP, level, b, x, to, weight), depth);
}

/* The coarsest level has no couplings, so there these sweeps just divide by the diagonal. */
static void presmooth(struct plan *plan, const void *own, struct level_vectors v, bool from_zero)
{
    const struct grid_level *level = own;
    float *to = level->transfer.axes ? v.spare : v.x;
    if (from_zero) {
        add_on_points(plan, level, SMOOTHING(PRESMOOTH, level, v.b, NULL, to, SECOND_WEIGHT), 2);
    } else {
        if (is_cut(level->slab))
            add_planes(plan, level, level->slab->for_second_visit, v.x);
        add_sweep(plan, level, v.b, v.x, v.second_spare, FIRST_WEIGHT, 3);
        add_sweep(plan, level, v.b, v.second_spare, to, SECOND_WEIGHT, 2);
    }
}

static void postsmooth(struct plan *plan, const void *own, struct level_vectors v, bool finest)
{
    const struct grid_level *level = own;
    add_sweep(plan, level, v.b, v.x, v.spare, SECOND_WEIGHT, 1);
    if (finest && !width_of(&level->a) && !level->slab)
        add_on_points(plan, level, SMOOTHING(LAST_SWEEP, level, v.b, v.spare, v.x, FIRST_WEIGHT),
                      0);
    else
        add_sweep(plan, level, v.b, v.spare, v.x, FIRST_WEIGHT, 0);
}

static void add_transfer(struct plan *plan, const struct kernel *const *kernel,
                         const struct grid_level *level, const float *from, const float *x,
                         float *to, int depth)
{
    struct transfer in = level->transfer;
    in.columns = level->columns;
    in.from = from;
    in.x = x;
    in.to = to;
    const struct shape points = {points_of(&in.coarse), F32, in.axes | width_of(&level->a),
                                 .row_cost = DIRECTIONS};
    add_on_slabs(plan, level, make_step(kernel, over_columns(level, points), &in),
                 in.coarse.line * in.coarse.side[Y_AXIS], 1 + (in.axes >> Z_AXIS), depth);
}

void add_restriction(struct plan *plan, const struct grid_level *level, struct level_vectors v,
                     float *coarse_b)
{
    add_on_points(plan, level, SMOOTHING(DEFECT, level, v.b, v.spare, v.x), 1);
    add_transfer(plan, RESTRICT, level, v.x, NULL, image_in(level, coarse_b), 0);
}

void add_coarse_ghosts(struct plan *plan, const struct grid_level *level, float *coarse_b)
{
    add_image_copies(plan, level, coarse_b, false);
    if (is_cut(level->slab))
        add_planes(plan, level + 1, level[1].slab->for_b, coarse_b);
}

static void restrict_residual(struct plan *plan, const void *own, struct level_vectors v,
                              float *coarse_b)
{
    add_restriction(plan, own, v, coarse_b);
    add_coarse_ghosts(plan, own, coarse_b);
}

void add_prolongation(struct plan *plan, const struct grid_level *level, struct level_vectors v,
                      const float *coarse)
{
    add_image_copies(plan, level, coarse, true);
    add_transfer(plan, PROLONG, level, image_in(level, coarse), v.spare, v.x, 2);
}

static void prolong(struct plan *plan, const void *own, struct level_vectors v, const float *coarse)
{
    const struct grid_level *level = own;
    add_ghost_planes(plan, level + 1, coarse);
    add_prolongation(plan, level, v, coarse);
}

const struct level_type stencil_level = {presmooth, restrict_residual, prolong, postsmooth};
