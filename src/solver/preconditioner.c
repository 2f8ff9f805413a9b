/* Choosing the preconditioner. The rule looks at the matrix alone, never at the device. */
#include "solver/preconditioner.h"

#include <stdio.h>

/* Up to here an exact factorisation costs at most about twice what multigrid does on an easy grid,
 * and no coefficients can slow it. */
enum { NARROW_BAND = 32 };

/* Jacobi then leaves a condition of at most 9, and a hierarchy would not repay its set-up. */
#define DOMINANT_COUPLING 0.8

static cgsolve_preconditioner choose(const struct stored *a, bool single, struct preconditioner *m)
{
    if (half_bandwidth(a) > NARROW_BAND && a->coupling <= DOMINANT_COUPLING) {
        snprintf(m->detail, sizeof m->detail, "the diagonal dominates");
        return CGSOLVE_JACOBI;
    }
    if (half_bandwidth(a) > NARROW_BAND && set_up_multigrid(a, m))
        return CGSOLVE_MULTIGRID;
    if (half_bandwidth(a) <= WIDEST_BAND && set_up_cholesky(a, single, m))
        return CGSOLVE_CHOLESKY;
    return CGSOLVE_JACOBI;
}

void set_up_preconditioner(const struct stored *a, const cgsolve_setup_options *options,
                           double *workspace, struct preconditioner *m)
{
    struct queue *queue = a->memory.queue;
    const bool single = options->precision == CGSOLVE_SINGLE;
    *m =
        (struct preconditioner){options->preconditioner, .memory = {queue}, .workspace = workspace};
    if (!ok(queue))
        return;

    if (m->kind == CGSOLVE_AUTO)
        m->kind = choose(a, single, m);
    else if (m->kind == CGSOLVE_MULTIGRID && !set_up_multigrid(a, m))
        fail(queue, CGSOLVE_UNSUITED_PRECONDITIONER,
             "multigrid does not suit this matrix: %s. Every entry must join two points of one "
             "3 x 3 x 3 box, with inactive cells kept as rows of the identity",
             m->detail);
    else if (m->kind == CGSOLVE_CHOLESKY && !set_up_cholesky(a, single, m))
        fail(queue, CGSOLVE_UNSUITED_PRECONDITIONER, "cholesky does not suit this matrix: %s",
             m->detail);

    if (options->preconditioner == CGSOLVE_AUTO && m->kind != CGSOLVE_JACOBI)
        m->spare = take(&m->memory, a->n, sizeof *m->spare);
    if (queue->status == CGSOLVE_NO_MEMORY)
        queue->status = CGSOLVE_NO_MEMORY_FOR_PRECONDITIONER;
}
