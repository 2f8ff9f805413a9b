/* The cycle in three parts, for CG in mixed precision. With x presmoothed, d = r - A x, and b1 and
 * x1 those of the next level, symmetry gives r.z = x.(r + d) + b1.x1. So beta is known before the
 * way up, whose last sweep can write p, and z is never stored. */
#include "kernels/blas/kernels.h"
#include "solver/preconditioners/multigrid/multigrid.h"

static struct grid leaves_of(const struct grid *grid)
{
    const int quads = grid->line / QUAD * grid->side[Y_AXIS];
    return unpadded((struct grid){{quads, 1, (grid->side[Z_AXIS] - 1) / LEAF_PLANES + 1}});
}

float *take_leaves(struct arena *arena, const struct grid *grid)
{
    const struct grid leaves = leaves_of(grid);
    return arena_alloc(arena, points_of(&leaves), 2 * sizeof(float));
}

static const struct grid_hierarchy *hierarchy_of(const struct preconditioning *m)
{
    return ((const struct multigrid *)m->own)->hierarchy;
}

static void add_descent(struct plan *plan, const struct preconditioning *m, struct turn turn)
{
    const struct grid_level *finest = hierarchy_of(m)->levels;
    const struct grid_vectors *own = m->vectors;
    const struct level_vectors v = {turn.r, turn.q, turn.x};
    if (turn.old_r)
        add_on_points(plan, finest,
                      STEP(DESCEND, vector_shape(finest->a.n, F32),
                           {turn.alpha, turn.old_r, turn.q, turn.r}));
    stencil_level.presmooth(plan, finest, v, true);
    stencil_level.restrict_residual(plan, finest, v, own->levels[1].b);

    const struct grid *grid = &finest->a.grid;
    struct leaves in = {leaves_of(grid), grid->side[Z_AXIS], v.b, v.spare, v.x, own->leaves};
    const int leaves = points_of(&in.grid);
    in.products = in.squares + leaves;
    const struct shape chains = {leaves, F32, LEAF_PLANES, .row_cost = 2 * QUAD * LEAF_PLANES};
    add_on_slabs(plan, finest, STEP(SUM_LEAVES, chains, in), in.grid.line, LEAF_PLANES);
    plan_add(plan, STEP(FOLD_LEAVES, vector_shape(leaves, F32), in));
}

static void add_coarse_levels(struct plan *plan, const struct preconditioning *m)
{
    const struct hierarchy *h = &hierarchy_of(m)->cycle;
    const struct level_vectors *v = ((const struct grid_vectors *)m->vectors)->levels;
    add_correction(plan, h, v, 1);
    plan_add(plan, STEP(DOT, vector_shape(h->levels[1].n, F32), {v[1].b, v[1].x}));
}

static void add_ascent(struct plan *plan, const struct preconditioning *m, struct turn turn)
{
    const struct multigrid *mg = m->own;
    const struct grid_level *finest = mg->hierarchy->levels;
    const struct grid_vectors *own = m->vectors;
    const struct level_vectors v = {turn.r, turn.q, turn.x};
    stencil_level.prolong(plan, finest, v, own->levels[1].x);
    add_sweep(plan, finest, v.b, v.x, v.spare, SECOND_WEIGHT);
    add_on_points(
        plan, finest,
        STEP(TURN, finest->a.shape,
             {finest->a, .b = v.b, v.spare, turn.p, FIRST_WEIGHT, turn.beta, turn.old_p}));
    add_on_points(plan, finest,
                  STEP(MULTIPLY_STENCIL, mg->in_float.shape, {mg->in_float, .x = turn.p, turn.q}));
}

const struct split_cycle split_grid_cycle = {add_descent, add_coarse_levels, add_ascent};
