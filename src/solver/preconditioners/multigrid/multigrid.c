/* Structured multigrid as a preconditioner. */
#include "solver/preconditioners/multigrid/multigrid.h"

#include <stdio.h>

#include "kernels/blas/kernels.h"

static void describe(struct preconditioner *m, const struct grid_hierarchy *h)
{
    const int *side = h->levels->a.grid.side;
    char middle[16] = "";
    if (side[Y_AXIS] > 1)
        snprintf(middle, sizeof middle, " x %d", side[Y_AXIS]);
    snprintf(m->detail, sizeof m->detail, "%d%s x %d %sgrid, %d levels", side[X_AXIS], middle,
             side[Z_AXIS], h->levels->a.wraps ? "periodic " : "", h->depth);
}

static void offer(struct preconditioner *m, struct multigrid mg)
{
    const struct stencil *finest = &mg.hierarchy->levels->a;
    m->own = arena_host_copy(&m->memory, &mg, sizeof mg);
    m->narrow = width_of(finest);
    m->lines = lines_of(finest->grid.side[X_AXIS], finest->grid.line, finest->n);
    m->split = mg.in_float.n > 0 && mg.hierarchy->cycle.count > 1 ? &split_grid_cycle : NULL;
}

static bool set_up(struct preconditioner *m, const struct linear_operator *a)
{
    struct finest_level finest = {0};
    struct stencil in_float = {0};
    if (m->may_decline && a->known.mixed_units)
        return false;
    if (!load_finest_level(m, a->entries, &finest, &in_float)) {
        snprintf(m->detail, sizeof m->detail, "no grid was found");
        return false;
    }
    struct grid_hierarchy *h = arena_host(&m->lasting, 1, sizeof *h);
    if (!h)
        return true;
    if (!build_hierarchy(m, finest, h))
        return false;
    offer(m, (struct multigrid){h, in_float});
    m->exponent = a->known.coupling_exponent;
    describe(m, h);
    return true;
}

/* The hierarchy stays as it is, but CG's own product must be with the new matrix. */
static void refresh(struct preconditioner *m, const struct linear_operator *a, const void *old)
{
    struct multigrid mg = {((const struct multigrid *)old)->hierarchy};
    if (m->narrow)
        mg.in_float = reload_in_float(&m->memory, a->entries, &mg.hierarchy->levels->a);
    offer(m, mg);
}

static bool is_padded(const struct grid *grid)
{
    return grid->line > grid->side[X_AXIS];
}

/* The cycle is in float, whatever the iteration's type. Without padding, its input r is the finest
 * level's b. In mixed precision, CG brings that level's vectors. */
static void take_vectors(struct preconditioning *m, struct arena *arena, UNUSED enum scalar type)
{
    const struct grid_hierarchy *h = ((const struct multigrid *)m->own)->hierarchy;
    const struct grid *grid = &h->levels->a.grid;
    struct grid_vectors v = {
        take_level_vectors(arena, &h->cycle, !m->split && is_padded(grid) ? 0 : 1)};
    if (m->split)
        v.leaves = take_leaves(arena, grid);
    else if (v.levels && !is_padded(grid))
        v.levels[0] = lent_level_vectors(arena, m->a->n, m->z);
    m->vectors = arena_host_copy(arena, &v, sizeof v);
    m->input = array_of(m->z, F32);
}

static void add_change_of_lines(struct plan *plan, const float *from, struct grid from_grid,
                                float *to, struct grid to_grid)
{
    plan_add(plan, STEP(CHANGE_LINES, vector_shape(points_of(&to_grid), F32),
                        {.fine = from_grid, to_grid, .from = from, .to = to}));
}

static struct array add_apply(struct plan *plan, const struct preconditioning *m, struct array r)
{
    const struct grid_hierarchy *h = ((const struct multigrid *)m->own)->hierarchy;
    const struct level_vectors *v = ((const struct grid_vectors *)m->vectors)->levels;
    const struct grid own = h->levels->a.grid;
    const struct grid callers = unpadded(own);
    float *z = (float *)m->z + pitch_for(m->a->n);

    if (is_padded(&own))
        add_change_of_lines(plan, r.data, callers, v->b, own);
    add_correction(plan, &h->cycle, v, 0);
    if (is_padded(&own))
        add_change_of_lines(plan, v->x, own, z, callers);
    if (width_of(&h->levels->a))
        plan_add(plan, STEP(DOT, vector_shape(m->a->n, F32), {r.data, z}));
    return array_of(z, F32);
}

static const char advice[] = ". Every entry must join two points of one 3 x 3 x 3 box, with "
                             "inactive cells kept as rows of the identity";

const struct preconditioner_type multigrid_preconditioner = {CGSOLVE_MULTIGRID,
                                                             "multigrid",
                                                             GENERAL_INVERSE,
                                                             .strong = true,
                                                             advice,
                                                             set_up,
                                                             take_vectors,
                                                             add_apply,
                                                             refresh,
                                                             .pace = 0.25,
                                                             .ignores_single = true};
