/* The levels of structured multigrid as the cycle uses them. No step works in place, so a level
 * keeps its presmoothed x in `spare` until the prolongation, and `x` is free in between. */
#include "solver/preconditioners/multigrid/multigrid.h"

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
    plan_add(plan, SMOOTHING(SWEEP, level, b, x, to, weight));
}

/* The coarsest level has no couplings, so there these sweeps just divide by the diagonal. */
static void presmooth(struct plan *plan, const void *own, struct level_vectors v, bool from_zero)
{
    const struct grid_level *level = own;
    float *to = level->transfer.axes ? v.spare : v.x;
    if (from_zero) {
        plan_add(plan, SMOOTHING(PRESMOOTH, level, v.b, NULL, to, SECOND_WEIGHT));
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
        plan_add(plan, SMOOTHING(LAST_SWEEP, level, v.b, v.spare, v.x, FIRST_WEIGHT));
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
    plan_add(plan, make_step(kernel, over_columns(level, points), &in));
}

static void restrict_residual(struct plan *plan, const void *own, struct level_vectors v,
                              float *coarse_b)
{
    const struct grid_level *level = own;
    plan_add(plan, SMOOTHING(DEFECT, level, v.b, v.spare, v.x));
    add_transfer(plan, RESTRICT, level, v.x, NULL, coarse_b);
}

static void prolong(struct plan *plan, const void *own, struct level_vectors v, const float *coarse)
{
    add_transfer(plan, PROLONG, own, coarse, v.spare, v.x);
}

const struct level_type stencil_level = {presmooth, restrict_residual, prolong, postsmooth};
