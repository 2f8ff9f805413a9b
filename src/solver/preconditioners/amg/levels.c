/* The levels of algebraic multigrid as the cycle uses them. */
#include "kernels/multigrid/chebyshev.h"
#include "solver/preconditioners/amg/amg.h"

struct step restriction_of(const struct level_transfer *in)
{
    struct shape shape = teams_on(&in->p.transpose);
    if (in->p.fine_size == 1)
        return make_step(RESTRICT_SCALARS, shape, in);
    shape.form = WHOLE_WARP | SIZE(in->p.coarse_size);
    return make_step(RESTRICT_BLOCKS, shape, in);
}

static void add_ghosts(struct plan *plan, const struct sparse_level *level, const float *v)
{
    add_halo(plan, cut_window(level), (float *)v, level->size * sizeof *v);
}

/* Before postsmoothing. Where there is a prolongation, that has kept the ghosts of x right. */
static void add_ghosts_if_only(struct plan *plan, const struct sparse_level *level, const float *x)
{
    if (level->is_only)
        add_ghosts(plan, level, x);
}

/* The owner of an aggregate reads the defect at all its nodes. */
static void add_restriction(struct plan *plan, const struct sparse_level *level,
                            const float *defect, float *coarse_b)
{
    const struct sparse_level *coarse = level + 1;
    const size_t size = level->size * sizeof *defect;
    if (!cut_window(level)) {
        plan_add(plan, restriction_of(&(struct level_transfer){level->p, defect, coarse_b}));
        return;
    }
    add_move(plan, level->cut.contributors->route, own_part(level->window, defect, size),
             level->contributions, size);
    plan_add(plan,
             restriction_of(&(struct level_transfer){level->down, level->contributions, coarse_b}));
    if (coarse->gathered)
        add_halo(plan, coarse->window, coarse_b, coarse->size * sizeof *coarse_b);
}

/* ---- One unknown at a node ------------------------------------------------------------------- */

/* to = x + weight S (b - A x), or with no weight, b - A x. */
static void add_relaxation(struct plan *plan, const struct sparse_level *level, const float *b,
                           const float *x, float *to, float weight)
{
    plan_add(plan, STEP(RELAX, teams_on(&level->m.a), {level->m, b, x, to, weight}));
}

/* Each level has one visit, so x always starts from zero. */
static void presmooth(struct plan *plan, const void *own, struct level_vectors v,
                      UNUSED bool from_zero)
{
    const struct sparse_level *level = own;
    plan_add(plan, STEP(RELAX_FROM_ZERO, vector_shape(unknowns_of(level), F32),
                        {level->m, v.b, .to = v.spare, FIRST_WEIGHT}));
    add_ghosts(plan, level, v.spare);
    add_relaxation(plan, level, v.b, v.spare, v.x, SECOND_WEIGHT);
}

static void postsmooth(struct plan *plan, const void *own, struct level_vectors v,
                       UNUSED bool finest)
{
    add_ghosts_if_only(plan, own, v.x);
    add_relaxation(plan, own, v.b, v.x, v.spare, SECOND_WEIGHT);
    add_ghosts(plan, own, v.spare);
    add_relaxation(plan, own, v.b, v.spare, v.x, FIRST_WEIGHT);
}

static void restrict_residual(struct plan *plan, const void *own, struct level_vectors v,
                              float *coarse_b)
{
    const struct sparse_level *level = own;
    add_ghosts(plan, level, v.x);
    add_relaxation(plan, level, v.b, v.x, v.spare, 0);
    add_restriction(plan, level, v.spare, coarse_b);
}

static void prolong(struct plan *plan, const void *own, struct level_vectors v, const float *coarse)
{
    const struct sparse_level *level = own;
    add_ghosts(plan, level + 1, coarse);
    plan_add(plan,
             STEP(PROLONG_SCALARS, vector_shape(unknowns_of(level), F32), {level->p, coarse, v.x}));
}

const struct level_type scalar_level = {presmooth, restrict_residual, prolong, postsmooth};

/* ---- Several, whose smoother is that of block_smoother.h ------------------------------------- */

#define ON_BLOCKS(id, level, v, ...)                    \
    STEP(id, block_teams(&(level)->m.a, (level)->size), \
         {(level)->m, (v).b, (v).x, (v).spare, __VA_ARGS__})

static void presmooth_blocks(struct plan *plan, const void *own, struct level_vectors v,
                             UNUSED bool from_zero)
{
    const struct sparse_level *level = own;
    plan_add(plan,
             STEP(SCALE_B, vector_shape(unknowns_of(level), F32), {level->m, v.b, .u = v.spare}));
    add_ghosts(plan, level, v.spare);
    plan_add(plan, ON_BLOCKS(SMOOTH_BLOCKS, level, v, .from_zero = true));
}

static void postsmooth_blocks(struct plan *plan, const void *own, struct level_vectors v,
                              UNUSED bool finest)
{
    const struct sparse_level *level = own;
    add_ghosts_if_only(plan, level, v.x);
    plan_add(plan, ON_BLOCKS(BLOCK_DEFECT, level, v, .unscaled = false));
    add_ghosts(plan, level, v.spare);
    plan_add(plan, ON_BLOCKS(SMOOTH_BLOCKS, level, v, .from_zero = false));
}

static void restrict_blocks(struct plan *plan, const void *own, struct level_vectors v,
                            float *coarse_b)
{
    const struct sparse_level *level = own;
    add_ghosts(plan, level, v.x);
    plan_add(plan, ON_BLOCKS(BLOCK_DEFECT, level, v, .unscaled = true));
    add_restriction(plan, level, v.spare, coarse_b);
}

static void prolong_blocks(struct plan *plan, const void *own, struct level_vectors v,
                           const float *coarse)
{
    const struct sparse_level *level = own;
    const struct shape nodes = {level->graph.a.rows, F32, SIZE(level->p.coarse_size)};
    add_ghosts(plan, level + 1, coarse);
    plan_add(plan, STEP(PROLONG_BLOCKS, nodes, {level->p, coarse, v.x}));
}

const struct level_type block_level = {presmooth_blocks, restrict_blocks, prolong_blocks,
                                       postsmooth_blocks};

/* ---- The last level -------------------------------------------------------------------------- */

static void solve(struct plan *plan, const void *own, struct level_vectors v, UNUSED bool from_zero)
{
    const struct sparse_level *level = own;
    const int n = unknowns_of(level);
    plan_add(plan, STEP(DENSE_SOLVE, vector_shape(n, F32), {n, level->inverse, v.b, v.x}));
}

const struct level_type inverted_level = {solve};
