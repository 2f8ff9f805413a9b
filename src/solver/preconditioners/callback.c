/* The caller's own preconditioner. */
#include "kernels/callers/kernels.h"
#include "kernels/cg/kernels.h"
#include "solver/matrix/callers_map.h"
#include "solver/preconditioners/preconditioner.h"

struct calling {
    struct callers_map map;
    double *r; /* in the caller's units */
};

static void take_vectors(struct preconditioning *m, struct arena *arena, UNUSED enum scalar type)
{
    const struct calling own = {
        prepare_map(arena, m->own, "preconditioner", m->a->n, m->a->partition),
        arena_alloc(arena, m->a->n, sizeof *own.r)};
    m->vectors = arena_host_copy(arena, &own, sizeof own);
}

static struct array add_apply(struct plan *plan, const struct preconditioning *m, struct array r)
{
    const struct calling *own = m->vectors;
    const struct shape rows = all_rows(m->a, F64);
    const struct exchange answer = {m->state, r.data, m->z, m->q, m->a->known.values.pivots};
    plan_add(plan, STEP(GIVE_R, rows, {m->state, r.data, own->r}));
    add_map(plan, &own->map, own->r, m->z);
    plan_add(plan, STEP(SURVEY_OUTPUT, rows, answer));
    plan_skip_last(plan, &m->state->has_z_units);
    plan_then(plan, (struct scalar_update){&cg_updater, CHOOSE_Z_UNITS, m->state});
    plan_add(plan, STEP(TAKE_Z, rows, answer));
    return array_of(m->z, F64);
}

const struct preconditioner_type callers_preconditioner = {
    CGSOLVE_CALLBACK,       "callback",    GENERAL_INVERSE, .take_vectors = take_vectors, add_apply,
    .ignores_single = true, .varies = true};
