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

void add_on_points(struct plan *plan, const struct grid_level *level, struct step step)
{
    add_on_grid(plan, level, step, 1, 1);
}

void add_on_slabs(struct plan *plan, const struct grid_level *level, struct step step, int rows,
                  int planes)
{
    add_on_grid(plan, level, step, rows, (int64_t)level->a.n / level->a.grid.side[Z_AXIS] * planes);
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
               float *to, float weight)
{
    add_on_points(plan, level, SMOOTHING(SWEEP, level, b, x, to, weight));
}

/* The coarsest level has no couplings, so there these sweeps just divide by the diagonal. */
static void presmooth(struct plan *plan, const void *own, struct level_vectors v, bool from_zero)
{
    const struct grid_level *level = own;
    float *to = level->transfer.axes ? v.spare : v.x;
    if (from_zero) {
        add_on_points(plan, level, SMOOTHING(PRESMOOTH, level, v.b, NULL, to, SECOND_WEIGHT));
    } else {
        add_sweep(plan, level, v.b, v.x, v.second_spare, FIRST_WEIGHT);
        add_sweep(plan, level, v.b, v.second_spare, to, SECOND_WEIGHT);
    }
}

static void postsmooth(struct plan *plan, const void *own, struct level_vectors v, bool finest)
{
    const struct grid_level *level = own;
    add_sweep(plan, level, v.b, v.x, v.spare, SECOND_WEIGHT);
    if (finest && !width_of(&level->a))
        add_on_points(plan, level, SMOOTHING(LAST_SWEEP, level, v.b, v.spare, v.x, FIRST_WEIGHT));
    else
        add_sweep(plan, level, v.b, v.spare, v.x, FIRST_WEIGHT);
}

static void add_transfer(struct plan *plan, const struct kernel *const *kernel,
                         const struct grid_level *level, const float *from, const float *x,
                         float *to)
{
    struct transfer in = level->transfer;
    in.columns = level->columns;
    in.from = from;
    in.x = x;
    in.to = to;
    const struct shape points = {points_of(&in.coarse), F32, in.axes | width_of(&level->a),
                                 .row_cost = DIRECTIONS};
    add_on_slabs(plan, level, make_step(kernel, over_columns(level, points), &in),
                 in.coarse.line * in.coarse.side[Y_AXIS], 1 + (in.axes >> Z_AXIS));
}

static void restrict_residual(struct plan *plan, const void *own, struct level_vectors v,
                              float *coarse_b)
{
    const struct grid_level *level = own;
    add_on_points(plan, level, SMOOTHING(DEFECT, level, v.b, v.spare, v.x));
    add_transfer(plan, RESTRICT, level, v.x, NULL, coarse_b);
}

static void prolong(struct plan *plan, const void *own, struct level_vectors v, const float *coarse)
{
    add_transfer(plan, PROLONG, own, coarse, v.spare, v.x);
}

const struct level_type stencil_level = {presmooth, restrict_residual, prolong, postsmooth};
