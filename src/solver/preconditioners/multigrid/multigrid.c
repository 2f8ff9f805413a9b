/* Structured multigrid as a preconditioner, and its levels as the cycle uses them. */
#include "solver/preconditioners/multigrid/multigrid.h"

#include <stdio.h>

/* to = x + weight D^-1 (b - A x), where D is the l1-Jacobi diagonal. */
static void add_sweep(struct plan *plan, const struct grid_level *level, const float *b,
                      const float *x, float *to, float weight, bool dot)
{
    const struct smoothing in = {level->a, b, x, to, level->scale, weight};
    plan_add(plan, dot ? STEP(LAST_SWEEP, level->a.shape, in) : STEP(SWEEP, level->a.shape, in));
}

/* The coarsest level has no couplings, so there these sweeps just divide by the diagonal. */
static void presmooth(struct plan *plan, const void *own, struct level_vectors v, bool from_zero)
{
    const struct grid_level *level = own;
    if (from_zero) {
        plan_add(plan, STEP(PRESMOOTH, level->a.shape, {level->a, v.b, .to = v.x, level->scale}));
    } else {
        add_sweep(plan, level, v.b, v.x, v.spare, FIRST_WEIGHT, false);
        add_sweep(plan, level, v.b, v.spare, v.x, SECOND_WEIGHT, false);
    }
}

static void postsmooth(struct plan *plan, const void *own, struct level_vectors v, bool dot)
{
    add_sweep(plan, own, v.b, v.x, v.spare, SECOND_WEIGHT, false);
    add_sweep(plan, own, v.b, v.spare, v.x, FIRST_WEIGHT, dot);
}

static void restrict_residual(struct plan *plan, const void *own, struct level_vectors v,
                              float *coarse_b)
{
    const struct grid_level *level = own;
    struct transfer in = level->transfer;
    in.from = v.spare;
    in.to = coarse_b;
    plan_add(plan, STEP(DEFECT, level->a.shape, {level->a, v.b, v.x, v.spare}));
    plan_add(plan, STEP(RESTRICT, transfer_shape(&in), in));
}

static void prolong(struct plan *plan, const void *own, struct level_vectors v, const float *coarse)
{
    struct transfer in = ((const struct grid_level *)own)->transfer;
    in.from = coarse;
    in.to = v.x;
    plan_add(plan, STEP(PROLONG, transfer_shape(&in), in));
}

static const struct level_type stencil_level = {presmooth, restrict_residual, prolong, postsmooth};

static bool set_up(struct preconditioner *m, const struct linear_operator *a)
{
    struct grid grid = {0};
    direction_set directions = 0;
    if (m->may_decline && a->known.mixed_units)
        return false;
    if (!find_grid(a->entries, &grid, &directions)) {
        snprintf(m->detail, sizeof m->detail, "no grid was found");
        return false;
    }
    struct multigrid *mg = m->own = arena_host(&m->memory, 1, sizeof *mg);
    if (!mg)
        return true;
    if (!build_hierarchy(m, a->entries, grid, directions, &stencil_level))
        return false;

    char depth[16] = "";
    if (grid.side[2] > 1)
        snprintf(depth, sizeof depth, " x %d", grid.side[2]);
    snprintf(m->detail, sizeof m->detail, "%d x %d%s %sgrid, %d levels", grid.side[0], grid.side[1],
             depth, mg->levels->a.shape.form == WRAPPED ? "periodic " : "", mg->hierarchy.count);
    return true;
}

/* The cycle is in float, whatever the iteration's type. Its input r is the finest level's b. */
static void take_vectors(struct preconditioning *m, struct arena *arena, UNUSED enum scalar type)
{
    const struct multigrid *mg = m->own;
    m->vectors = take_level_vectors(arena, &mg->hierarchy, m->z);
    m->input = array_of(m->z, F32);
}

static struct array add_apply(struct plan *plan, const struct preconditioning *m,
                              UNUSED struct array r)
{
    const struct multigrid *mg = m->own;
    const struct level_vectors *v = m->vectors;
    add_cycle(plan, &mg->hierarchy, v);
    return array_of(v->x, F32);
}

static const char advice[] = ". Every entry must join two points of one 3 x 3 x 3 box, with "
                             "inactive cells kept as rows of the identity";

const struct preconditioner_type multigrid_preconditioner = {
    CGSOLVE_MULTIGRID, "multigrid", GENERAL_INVERSE, .strong = true, advice, set_up,
    take_vectors,      add_apply,   .pace = 0.25};
