/* The iteration of iteration.c in fewer passes over memory, for a matrix whose entries are stored.
 *
 *     direction   x = x + alpha p, one iteration late;  p = z + beta p
 *     product     q = A p;  p.q                      for short rows, in the same pass
 *     residual    r = r - alpha q;  r.r              and for Jacobi z and r.z, or M's copy of r
 *
 * The updates that x still lacks when a restart ends are added as its candidate is formed.
 * docs/method.md explains the kinds of storage, and what each variant here saves. */
#include "solver/cg/cg.h"
#include "solver/matrix/stored.h"

/* r, q, x and both directions. */
enum { VECTORS_IN_USE = 5 };

/* Two passes read both z and p at each neighbour, which pays only if there are few. */
enum { MOST_UPPERS_FOR_TWO_PASSES = 4 };

bool is_small(const cgsolve_device *device, const struct linear_operator *a)
{
    return a->entries && !a->window && a->entries->nonzeros <= device->tuning.few_nonzeros;
}

void choose_fusion(cgsolve_device *device, struct cg *cg)
{
    if (cg->m.split) {
        cg->passes = MIXED;
        cg->v.ring = ring_for(cg);
        return;
    }
    if (!cg->a->entries || !device_chooses(device, USE_FUSION, true))
        return;
    const struct matrix a = matrix_in(cg->a->entries, cg->v.type);
    const bool short_rows = !a.slices && a.uppers >= 1 && a.uppers <= MOST_UPPERS_FOR_TWO_PASSES;
    const bool two_passes =
        !cg->m.type->varies && /* which needs q stored */
        device_chooses(device, USE_TWO_PASSES, short_rows || is_small(device, cg->a));
    cg->passes = two_passes ? TWO_PASSES : THREE_PASSES;
    cg->recomputes_q = two_passes && short_rows && a.table;

    /* The kernels that move x in pairs are compiled only for a z of the iteration's own type. */
    const int64_t bytes = (int64_t)a.n * VECTORS_IN_USE * (int64_t)sizeof(double);
    const bool pairs =
        !cg->m.input.data && device_chooses(device, USE_PAIRS, bytes > device->tuning.pairs_bytes);
    cg->v.lag = pairs ? X_IN_PAIRS : X_ONE_LATE;
    cg->v.alternates_p = two_passes || pairs;
}

/* The direction that is current after this many iterations. */
static void *direction(const struct cg *cg, int done)
{
    return cg->v.p[cg->v.alternates_p ? done % 2 : 0];
}

void add_residual_pass(struct plan *plan, const struct cg *cg, int done)
{
    const struct preconditioning *m = &cg->m;
    const struct matrix a = matrix_in(cg->a->entries, cg->v.type);
    const struct residual_update in = {a,       cg->state, direction(cg, done),
                                       cg->v.q, cg->v.r,   m->input.data ? m->input.data : m->z};
    struct shape shape = cg->recomputes_q ? a.shape : all_rows(cg->a, cg->v.type);
    shape.form |= cg->recomputes_q ? RECOMPUTES_Q : 0;
    shape.form |= m->input.data ? COPIES_R | Z_IS(m->input.type) : 0;

    if (m->type->structure == DIAGONAL) {
        plan_add(plan, STEP(RESIDUAL_AND_JACOBI, shape, in));
        update_with_totals(plan, cg, TEST_AND_BETA_FROM_RZ);
    } else {
        plan_add(plan, STEP(UPDATE_RESIDUAL, shape, in));
        update_with_totals(plan, cg, m->type->structure == IDENTITY ? TEST_AND_BETA_FROM_RR : TEST);
    }
}

/* The residual's pass has already done all of a simple preconditioner, and beta. */
static struct array add_preconditioner(struct plan *plan, const struct cg *cg)
{
    const struct preconditioning *m = &cg->m;
    if (m->type->structure != GENERAL_INVERSE)
        return array_of(m->type->structure == DIAGONAL ? m->z : cg->v.r, cg->v.type);
    const struct array z =
        m->type->add_apply(plan, m, m->input.data ? m->input : array_of(cg->v.r, cg->v.type));
    update_beta(plan, cg);
    return z;
}

static void add_direction_and_product(struct plan *plan, const struct cg *cg, int done,
                                      struct array z)
{
    const struct matrix a = matrix_in(cg->a->entries, cg->v.type);
    const struct direction_update in = {
        a, cg->state, z.data, direction(cg, done), direction(cg, done + 1), cg->v.x, cg->v.q};
    /* In pairs, an even iteration leaves x alone and the odd one makes both updates. */
    const int x_steps = cg->v.lag == X_ONE_LATE ? X_STEP : done % 2 ? X_TWO_STEPS : 0;
    struct shape shape = cg->passes == TWO_PASSES ? a.shape : all_rows(cg->a, cg->v.type);
    shape.form |= x_steps | Z_IS(z.type);

    if (cg->passes == TWO_PASSES) {
        plan_add(plan, STEP(DIRECTION_AND_PRODUCT, shape, in));
    } else {
        plan_add(plan, STEP(UPDATE_DIRECTION, shape, in));
        cg->a->add_product(plan, cg->a, array_of(in.next_p, cg->v.type), cg->v.q);
    }
    update_with_totals(plan, cg, CHOOSE_ALPHA);
}

void add_fused_iteration(struct plan *plan, const struct cg *cg, int done)
{
    const struct array z = add_preconditioner(plan, cg);
    add_halo(plan, cg->a->window, z.data, size_of(z.type));
    add_direction_and_product(plan, cg, done, z);
    add_residual_pass(plan, cg, done + 1);
}

/* If each array crosses the bus once in each pass that uses it. */
int64_t iteration_bytes(const struct cg *cg)
{
    static const int vectors_moved[] = {
        [PLAIN] = 12, [THREE_PASSES] = 10, [TWO_PASSES] = 9, [MIXED] = 8};
    const int64_t n = cg->a->n, size = (int64_t)size_of(cg->passes == MIXED ? F32 : cg->v.type);
    const int vectors =
        vectors_moved[cg->passes] - cg->recomputes_q + (cg->m.type->structure == DIAGONAL ? 2 : 0);
    const int64_t bytes = vectors * n * size - (cg->v.lag == X_IN_PAIRS ? n * size / 2 : 0);
    if (!cg->a->entries)
        return bytes;
    const struct matrix a = matrix_in(cg->a->entries, cg->v.type);
    return bytes + (a.table    ? n * (1 + cg->recomputes_q)
                    : a.slices ? (cg->a->entries->values - n) * (size + (int64_t)sizeof(int))
                               : (a.uppers + 1) * n * size);
}
