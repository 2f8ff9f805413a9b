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
             h->finest.slab ? h->finest.slab->held.side : side[Z_AXIS],
             h->levels->a.wraps ? "periodic " : "", h->depth);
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
        mg.in_float = reload_in_float(&m->memory, a->entries, mg.hierarchy->levels);
    offer(m, mg);
}

static bool is_padded(const struct grid *grid)
{
    return grid->line > grid->side[X_AXIS];
}

/* The finest level's vectors are not CG's r and z as they stand. */
static bool lies_apart(const struct grid_hierarchy *h)
{
    return is_padded(&h->levels->a.grid) || h->finest.slab;
}

/* The cycle is in float, whatever the iteration's type. In mixed precision, CG brings the finest
 * level's vectors. */
static void take_vectors(struct preconditioning *m, struct arena *arena, UNUSED enum scalar type)
{
    const struct grid_hierarchy *h = ((const struct multigrid *)m->own)->hierarchy;
    struct grid_vectors v = {
        take_level_vectors(arena, &h->cycle, !m->split && lies_apart(h) ? 0 : 1)};
    if (m->split)
        v.leaves = take_leaves(arena, &h->levels->a.grid);
    else if (v.levels && !lies_apart(h))
        v.levels[0] = lent_level_vectors(arena, m->a->n, m->z);
    if (h->finest.slab)
        m->crossing = take_crossing(arena, h, m->a->window);
    if (h->finest.slab && m->split)
        m->mixed_vectors =
            arena_zeros(arena, MIXED_VECTORS * pitch_for(h->levels->a.n), sizeof(float));
    m->vectors = arena_host_copy(arena, &v, sizeof v);
    m->input = array_of(m->z, F32);
}

static void add_change_of_lines(struct plan *plan, const struct grid_hierarchy *h,
                                const float *from, struct grid from_grid, float *to,
                                struct grid to_grid, int depth)
{
    const struct step change = STEP(CHANGE_LINES, vector_shape(points_of(&to_grid), F32),
                                    {.fine = from_grid, to_grid, .from = from, .to = to});
    plan_add(plan, to_depth(h->levels, change, area_of_plane(&to_grid), 1, depth));
}

void add_entry(struct plan *plan, const struct preconditioning *m, const float *r, float *b)
{
    const struct grid_hierarchy *h = ((const struct multigrid *)m->own)->hierarchy;
    const struct grid own = h->levels->a.grid;
    if (h->finest.slab) {
        float *on_grid = is_padded(&own) ? m->crossing.narrow_on_grid : b;
        add_move(plan, h->finest.to_grid, own_part(m->a->window, r, sizeof *r), on_grid, sizeof *r);
        r = on_grid;
    }
    if (is_padded(&own))
        add_change_of_lines(plan, h, r, unpadded(own), b, own, B_DEPTH);
}

static void add_exit(struct plan *plan, const struct preconditioning *m, const float *x, float *z)
{
    const struct grid_hierarchy *h = ((const struct multigrid *)m->own)->hierarchy;
    const struct grid own = h->levels->a.grid;
    if (is_padded(&own)) {
        float *unpadded_x = h->finest.slab ? m->crossing.narrow_on_grid : z;
        add_change_of_lines(plan, h, x, own, unpadded_x, unpadded(own), 0);
        x = unpadded_x;
    }
    if (h->finest.slab)
        add_move(plan, h->finest.to_rows, x + m->crossing.own.first,
                 own_part(m->a->window, z, sizeof *z), sizeof *z);
}

static struct array add_apply(struct plan *plan, const struct preconditioning *m, struct array r)
{
    const struct grid_hierarchy *h = ((const struct multigrid *)m->own)->hierarchy;
    const struct level_vectors *v = ((const struct grid_vectors *)m->vectors)->levels;
    float *z = (float *)m->z + pitch_for(m->a->n);

    add_entry(plan, m, r.data, v->b);
    add_correction(plan, &h->cycle, v, 0);
    add_exit(plan, m, v->x, z);
    if (width_of(&h->levels->a) || h->finest.slab)
        plan_add(plan, STEP(DOT, all_rows(m->a, F32), {r.data, z}));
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
