/* Conjugate gradients, as steps. The arithmetic is in kernels/rows/iteration.h, and what
 * happens between the steps in kernels/decisions.h.
 *
 *     precondition   z  = M^-1 r                               beta  = r.z / the last r.z
 *     advance        x += alpha p;  p = z + beta p;  q = Ap    alpha = r.z / p.q
 *     descend        r -= alpha q                              stop if |r| is small
 *
 * A round begins by descending with alpha = 0, and x takes its last step when it is proposed. */
#include "solver/planner.h"

static struct step pass(const struct planner *cg, enum kernel kernel, int done, enum decision then)
{
    const struct workspace *work = cg->work;
    return (struct step){kernel, cg->a->n, cg->method->single, .then = then,
                         .in.iteration = {cg->method->a, cg->state, .r = work->r, .q = work->q,
                                          .p = direction(cg, done)}};
}

struct step descend(const struct planner *cg, int done)
{
    const struct preconditioner *m = cg->m;
    const enum kernel kernel = m->narrow_r                 ? DESCEND_NARROW
                               : m->kind == CGSOLVE_JACOBI ? DESCEND_JACOBI
                                                           : DESCEND;
    struct step step = pass(cg, kernel, done, m->append ? TEST : TEST_AND_CHOOSE_BETA);
    step.out[0] = cg->work->r;
    step.out[1] = m->workspace;
    if (cg->method->stores_q)
        step.in.shape.form = NO_MATRIX;
    return step;
}

/* Jacobi's z is a part of descending. */
static const void *append_preconditioner(struct plan *plan, const struct planner *cg)
{
    const struct preconditioner *m = cg->m;
    if (!m->append)
        return m->kind == CGSOLVE_JACOBI ? m->workspace : cg->work->r;
    const void *z = m->append(m, plan, cg->work->r, cg->method->single);
    if (plan->count > 0)
        plan->steps[plan->count - 1].then = CHOOSE_BETA;
    return z;
}

static void append_advance(struct plan *plan, const struct planner *cg, int done, const void *z)
{
    enum { PLAIN, NARROW, EVEN, ODD };
    static const enum kernel advances[] = {ADVANCE, ADVANCE_NARROW, ADVANCE_EVEN, ADVANCE_ODD};
    static const enum kernel turns[] = {TURN, TURN_NARROW, TURN_EVEN, TURN_ODD};
    const struct method *method = cg->method;
    const int kind = cg->m->narrow_r ? NARROW : method->in_pairs ? EVEN + done % 2 : PLAIN;

    struct step step = method->fused ? pass(cg, advances[kind], done, CHOOSE_ALPHA)
                                     : pass(cg, turns[kind], done, NOTHING);
    double *next_p = direction(cg, done + 1), *x = cg->work->correction, *q = cg->work->q;
    step.in.iteration.z = z;
    step.in.iteration.x = x;
    step.in.iteration.older_p = step.out[0] = next_p;
    step.out[1] = kind == EVEN ? q : x;
    step.out[2] = q;
    append(plan, step);

    if (!method->fused)
        append(plan, (struct step){MULTIPLY, cg->a->n, method->single, .out = {q},
                                   .then = CHOOSE_ALPHA, .in.product = {method->a, next_p}});
}

/* Two of them, after which the directions are back in their own buffers. */
void append_iterations(struct plan *plan, const struct planner *cg)
{
    for (int done = 0; done < 2; done++) {
        const void *z = append_preconditioner(plan, cg);
        append_advance(plan, cg, done, z);
        append(plan, descend(cg, done + 1));
    }
}
