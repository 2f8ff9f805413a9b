/* Preconditioned conjugate gradients over any operator, which defines the bits that fused.c must
 * give. These calls only record steps in a plan, for a back end to run. A step's arithmetic is in
 * kernels/cg/iteration.h. Its totals are the dot products that it sums on the way, from which
 * kernels/cg/scalars.h makes alpha, beta and the test. */
#include "kernels/blas/kernels.h"
#include "solver/cg/cg.h"

static struct array add_preconditioner(struct plan *plan, const struct cg *cg);
static void add_update_direction(struct plan *plan, const struct cg *cg, struct array z);
static void add_update_solution(struct plan *plan, const struct cg *cg);

/* A restart begins with x = p = 0 and beta = 0. Once it has stopped, the steps do nothing. */
void add_iteration(struct plan *plan, const struct cg *cg)
{
    const struct linear_operator *a = cg->a;
    const struct array p = array_of(cg->v.p[0], cg->v.type);

    const struct array z = add_preconditioner(plan, cg); /* z = M^-1 r; sum r.z */
    update_beta(plan, cg);                               /* beta = r.z / previous r.z */
    add_update_direction(plan, cg, z);                   /* p = z + beta p */
    a->add_product(plan, a, p, cg->v.q);                 /* q = A p; sum p.q */
    update_with_totals(plan, cg, CHOOSE_ALPHA);          /* alpha = r.z / p.q */
    add_update_solution(plan, cg);                       /* x = x + alpha p */
    add_update_residual(plan, cg);                       /* r = r - alpha q; stop if |r| is small */
}

static struct array add_preconditioner(struct plan *plan, const struct cg *cg)
{
    const struct preconditioning *m = &cg->m;
    if (!m->input.data) /* or else M wants its own copy of r, which may be narrower */
        return m->type->add_apply(plan, m, array_of(cg->v.r, cg->v.type));
    plan_add(plan,
             STEP(COPY, copy_shape(cg->a->n, cg->v.type, m->input.type), {cg->v.r, m->input.data}));
    return m->type->add_apply(plan, m, m->input);
}

/* On several ranks, each forms p at its ghosts too. */
static void add_update_direction(struct plan *plan, const struct cg *cg, struct array z)
{
    add_halo(plan, cg->a->window, z.data, size_of(z.type));
    const struct shape rows = {cg->a->n, cg->v.type, .form = Z_IS(z.type)};
    plan_add(plan,
             STEP(UPDATE_DIRECTION, rows, {.state = cg->state, z.data, cg->v.p[0], cg->v.p[0]}));
}

static void add_update_solution(struct plan *plan, const struct cg *cg)
{
    const struct shape rows = all_rows(cg->a, cg->v.type);
    plan_add(plan,
             STEP(UPDATE_SOLUTION, rows, {.state = cg->state, .p = cg->v.p[0], .x = cg->v.x}));
}

void add_update_residual(struct plan *plan, const struct cg *cg)
{
    const struct shape rows = all_rows(cg->a, cg->v.type);
    plan_add(plan, STEP(UPDATE_RESIDUAL, rows, {.state = cg->state, .q = cg->v.q, .r = cg->v.r}));
    update_with_totals(plan, cg, TEST);
}
