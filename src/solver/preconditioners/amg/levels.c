/* The levels of algebraic multigrid as the cycle uses them. */
#include "kernels/multigrid/chebyshev.h"
#include "solver/preconditioners/amg/amg.h"

/* to = x + weight S (b - A x), or with no weight, b - A x. */
static void add_relaxation(struct plan *plan, const struct sparse_level *level, const float *b,
                           const float *x, float *to, float weight)
{
    const struct relaxation in = {level->m, b, x, to, weight};
    plan_add(plan, level->size == 1 ? STEP(RELAX, teams_on(&in.m.a), in)
                                    : STEP(RELAX_BLOCKS, block_teams(&in.m.a, level->size), in));
}

/* Each level has one visit, so x always starts from zero. */
static void presmooth(struct plan *plan, const void *own, struct level_vectors v,
                      UNUSED bool from_zero)
{
    const struct sparse_level *level = own;
    plan_add(plan, STEP(RELAX_FROM_ZERO, vector_shape(unknowns_of(level), F32),
                        {level->m, v.b, .to = v.spare, FIRST_WEIGHT}));
    add_relaxation(plan, level, v.b, v.spare, v.x, SECOND_WEIGHT);
}

static void postsmooth(struct plan *plan, const void *own, struct level_vectors v,
                       UNUSED bool finest)
{
    add_relaxation(plan, own, v.b, v.x, v.spare, SECOND_WEIGHT);
    add_relaxation(plan, own, v.b, v.spare, v.x, FIRST_WEIGHT);
}

struct step restriction_of(const struct level_transfer *in)
{
    struct shape shape = teams_on(&in->p.transpose);
    if (in->p.fine_size == 1)
        return make_step(RESTRICT_SCALARS, shape, in);
    shape.form = WHOLE_WARP | SIZE(in->p.coarse_size);
    return make_step(RESTRICT_BLOCKS, shape, in);
}

static void restrict_residual(struct plan *plan, const void *own, struct level_vectors v,
                              float *coarse_b)
{
    const struct sparse_level *level = own;
    add_relaxation(plan, level, v.b, v.x, v.spare, 0);
    plan_add(plan, restriction_of(&(struct level_transfer){level->p, v.spare, coarse_b}));
}

static void prolong(struct plan *plan, const void *own, struct level_vectors v, const float *coarse)
{
    const struct sparse_level *level = own;
    const struct level_transfer in = {level->p, coarse, v.x};
    const int nodes = level->graph.a.rows;
    const struct shape blocks = {nodes, F32, SIZE(in.p.coarse_size)};
    plan_add(plan, level->size == 1 ? STEP(PROLONG_SCALARS, vector_shape(nodes, F32), in)
                                    : STEP(PROLONG_BLOCKS, blocks, in));
}

const struct level_type smoothed_level = {presmooth, restrict_residual, prolong, postsmooth};

static void solve(struct plan *plan, const void *own, struct level_vectors v, UNUSED bool from_zero)
{
    const struct sparse_level *level = own;
    const int n = unknowns_of(level);
    plan_add(plan, STEP(DENSE_SOLVE, vector_shape(n, F32), {n, level->inverse, v.b, v.x}));
}

const struct level_type inverted_level = {solve};
