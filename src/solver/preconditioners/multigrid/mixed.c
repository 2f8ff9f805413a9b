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

/* A rank's last tile may end past its planes. */
static int64_t pitch_of_leaves(const struct grid *leaves)
{
    return pitch_for(points_of(leaves)) + TILE;
}

float *take_leaves(struct arena *arena, const struct grid *grid)
{
    const struct grid leaves = leaves_of(grid);
    return arena_alloc(arena, pitch_of_leaves(&leaves), 2 * sizeof(float));
}

static void add_fold(struct plan *plan, const struct finest_slab *cut, struct leaves in)
{
    if (cut->slab) {
        const int first = cut->slab->first / LEAF_PLANES * in.grid.line;
        add_refresh(plan, cut->to_leaves, in.squares + first, in.squares, sizeof(float));
        add_refresh(plan, cut->to_leaves, in.products + first, in.products, sizeof(float));
    }
    plan_add(plan, STEP(FOLD_LEAVES,
                        cut->slab ? cut->leaves : vector_shape(points_of(&in.grid), F32), in));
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
    const struct finest_slab *cut = &hierarchy_of(m)->finest;
    if (turn.old_r && cut->slab)
        add_refresh(plan, cut->for_q, turn.q + cut->slab->tiles.first, turn.q, sizeof(float));
    if (turn.old_r)
        add_on_points(
            plan, finest,
            STEP(DESCEND, vector_shape(finest->a.n, F32), {turn.alpha, turn.old_r, turn.q, turn.r}),
            B_DEPTH);
    stencil_level.presmooth(plan, finest, v, true);
    add_restriction(plan, finest, v, own->levels[1].b);

    const struct grid *grid = &finest->a.grid;
    struct leaves in = {leaves_of(grid), grid->side[Z_AXIS], v.b, v.spare, v.x, own->leaves};
    const int leaves = points_of(&in.grid);
    in.products = in.squares + pitch_of_leaves(&in.grid);
    const struct shape chains = {leaves, F32, LEAF_PLANES, .row_cost = 2 * QUAD * LEAF_PLANES};
    add_on_slabs(plan, finest, STEP(SUM_LEAVES, chains, in), in.grid.line, LEAF_PLANES, 0);
    add_coarse_ghosts(plan, finest, own->levels[1].b);
    add_fold(plan, cut, in);
}

static void add_coarse_levels(struct plan *plan, const struct preconditioning *m)
{
    const struct hierarchy *h = &hierarchy_of(m)->cycle;
    const struct level_vectors *v = ((const struct grid_vectors *)m->vectors)->levels;
    add_correction(plan, h, v, 1);
    const struct grid_level *level = &hierarchy_of(m)->levels[1];
    add_ghost_planes(plan, level, v[1].x);
    plan_add(plan, STEP(DOT, on_own_tiles(level, vector_shape(level->a.n, F32)), {v[1].b, v[1].x}));
}

static void add_ascent(struct plan *plan, const struct preconditioning *m, struct turn turn)
{
    const struct multigrid *mg = m->own;
    const struct grid_level *finest = mg->hierarchy->levels;
    const struct grid_vectors *own = m->vectors;
    const struct level_vectors v = {turn.r, turn.q, turn.x};
    add_prolongation(plan, finest, v, own->levels[1].x);
    add_sweep(plan, finest, v.b, v.x, v.spare, SECOND_WEIGHT, 1);
    add_on_points(plan, finest,
                  STEP(TURN, finest->a.shape,
                       {finest->a, .b = v.b, v.spare, turn.p, FIRST_WEIGHT, turn.beta, turn.old_p}),
                  0);
    const struct finest_slab *cut = &mg->hierarchy->finest;
    const int64_t area = area_of_plane(&finest->a.grid);
    if (cut->slab)
        add_refresh(plan, cut->for_p, turn.p + cut->slab->first * area, turn.p,
                    area * sizeof(float));
    add_on_points(plan, finest,
                  STEP(MULTIPLY_STENCIL, mg->in_float.shape, {mg->in_float, .x = turn.p, turn.q}),
                  OWN_TILES);
}

const struct split_cycle split_grid_cycle = {add_descent, add_coarse_levels, add_ascent, add_entry};
