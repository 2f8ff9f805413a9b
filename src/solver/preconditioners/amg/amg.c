/* Algebraic multigrid as a preconditioner. */
#include "solver/preconditioners/amg/amg.h"

#include <stdio.h>

#include "kernels/blas/kernels.h"

/* If no row's couplings come to more than this share of its diagonal, Jacobi moves fewer bytes. */
#define WEAK_PULL 0.95

/* In the right units a row's couplings come to about its diagonal. Far more would stifle the
 * smoother. */
#define WILD_PULL 64

static void describe(struct preconditioner *m)
{
    const struct amg *amg = m->own;
    const int levels = amg->hierarchy.count;
    char nodes[48] = "";
    if (amg->nodes.size > 1)
        snprintf(nodes, sizeof nodes, ", %d unknowns a node%s", amg->nodes.size,
                 amg->levels->positions ? ", with rotations" : "");
    snprintf(m->detail, sizeof m->detail, "%d level%s%s%s", levels, levels == 1 ? "" : "s", nodes,
             amg->units ? ", mixed units" : "");
}

static void build(struct preconditioner *m, const struct linear_operator *a, const struct amg *old)
{
    struct amg *amg = m->own;
    if (amg->nodes.size == 1 && !amg->levels->graph.a.starts)
        count_couplings(&m->memory, a, amg);
    load_finest(&m->memory, a, amg, old);
    build_levels(m, old);
    m->exponent = exponent_of_levels(a, amg);
}

/* Forgets all but the nodes and the units. */
static void drop_levels(struct preconditioner *m)
{
    struct amg *amg = m->own;
    arena_free(&m->memory);
    *amg = (struct amg){.nodes = amg->nodes, amg->units};
}

/* A first hierarchy, on rough units, finds the better ones for a second. Where there are
 * several kinds of unknown those come out wild, and a unit diagonal serves better. */
static void find_units(struct preconditioner *m, const struct linear_operator *a)
{
    struct amg *amg = m->own;
    drop_levels(m);
    guess_units(m, a);
    struct preconditioner rough = {m->type, {m->memory.queue}, {m->memory.queue}, amg};
    build(&rough, a, NULL);
    improve_units(&rough, a);
    drop_levels(&rough);
    arena_free(&rough.lasting);
    if (count_couplings(&m->memory, a, amg) > WILD_PULL) {
        drop_levels(m);
        take_unit_diagonal(m, a);
    }
}

static bool set_up(struct preconditioner *m, const struct linear_operator *a)
{
    if (!has_narrow_rows(m, a))
        return false;
    struct amg *amg = m->own = arena_host(&m->lasting, 1, sizeof *amg);
    if (!amg)
        return true;
    if (count_couplings(&m->memory, a, amg) <= WEAK_PULL && m->may_decline) {
        snprintf(m->detail, sizeof m->detail, "the diagonal dominates");
        return false;
    }
    amg->nodes = find_nodes(&m->lasting, a);
    if (amg->nodes.size > 1)
        drop_levels(m);
    else if ((m->succeeds ? a->known.some_mixed_units : a->known.mixed_units) &&
             a->whole > DENSE_UNKNOWNS)
        find_units(m, a);
    amg->levels->positions = place_nodes(m, a, amg->nodes);
    build(m, a, NULL);
    describe(m);
    return true;
}

static void refresh(struct preconditioner *m, const struct linear_operator *a, const void *own)
{
    const struct amg *old = own;
    struct amg *amg = m->own = arena_host(&m->memory, 1, sizeof *amg);
    if (!amg)
        return;
    amg->nodes = old->nodes;
    amg->units = old->units;
    amg->levels->positions = old->levels->positions;
    build(m, a, old);
}

/* The cycle's vectors are then not simply r and z in float. */
static bool is_mapped(const struct amg *amg)
{
    return amg->units || amg->nodes.slots;
}

static void take_vectors(struct preconditioning *m, struct arena *arena, UNUSED enum scalar type)
{
    const struct amg *amg = m->own;
    struct level_vectors *v = take_level_vectors(arena, &amg->hierarchy, is_mapped(amg) ? 0 : 1);
    m->vectors = v;
    if (v && !is_mapped(amg))
        v[0] = lent_level_vectors(arena, m->a->n, m->z);
    if (!amg->units && !amg->nodes.hidden)
        m->input = array_of(m->z, F32);
}

static struct array add_apply(struct plan *plan, const struct preconditioning *m, struct array r)
{
    const struct amg *amg = m->own;
    const struct level_vectors *v = m->vectors;
    const struct array b = array_of(v->b, F32), x = array_of(v->x, F32);
    const struct array z =
        m->input.data ? array_of((float *)m->z + pitch_for(m->a->n), F32) : array_of(m->z, r.type);
    const struct window *nodes = amg->nodes.slots ? amg->nodes.window : NULL;
    if (nodes) /* some straddle a cut */
        add_halo(plan, m->a->window, r.data, size_of(r.type));
    if (is_mapped(amg))
        plan_add(plan, STEP(GATHER, vector_shape(amg->hierarchy.levels->n, F64),
                            {r, b, amg->nodes.unknowns, amg->units}));
    add_correction(plan, &amg->hierarchy, v, 0);
    add_halo(plan, nodes, v->x, amg->nodes.size * sizeof *v->x);
    if (is_mapped(amg))
        plan_add(plan,
                 STEP(GATHER, vector_shape(m->a->n, F64), {x, z, amg->nodes.slots, amg->units}));
    plan_add(plan, STEP(DOT, all_rows(m->a, z.type), {r.data, z.data}));
    return z;
}

const struct preconditioner_type amg_preconditioner = {
    CGSOLVE_AMG,  "amg",     GENERAL_INVERSE, .strong = true,        .set_up = set_up,
    take_vectors, add_apply, refresh,         .starts_slowly = true, .pace = 0.7};
