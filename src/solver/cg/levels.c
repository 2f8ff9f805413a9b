/* Choosing the level of x on each part of the null space, where the one that it has will not do. */
#include "kernels/cg/tolerance.h"
#include "solver/cg/solve.h"
#include "solver/parts/parts.h"

void centre_levels(struct solve *t)
{
    struct arena scratch = {t->queue};
    const struct properties *a = &t->a->known;
    const int n = t->a->n;
    struct levelling in = {a->null_space.parts, t->x,        t->state->x_in,
                           t->state->x_out,     a->diagonal, a->largest_entry,
                           t->work->v.q,        t->work->v.r};
    queue_run(t->queue, STEP(WEIGH_LEVELS, vector_shape(n, F64), in));
    in.weights = means_of(&scratch, t->a->entries, in.parts, in.weights).means;
    in.weighted = means_of(&scratch, t->a->entries, in.parts, in.weighted).means;
    queue_run(t->queue, STEP(CENTRE_LEVELS, vector_shape(n, F64), in));
    arena_free(&scratch);
    queue_forgive(t->queue, CGSOLVE_NO_MEMORY); /* x then stays where it is */
}

/* A shift that is longer than this many times the largest entry of x would be a drift. */
#define LONGEST_SHIFT 0x1p12

/* The means at hand must be those of the best x's residual. On the literal parts it is CG that
 * moves x, once b's means are no longer taken out. */
void balance_levels(struct solve *t, bool first)
{
    const struct cg_state *s = t->state;
    const struct null_space *null = &t->a->known.null_space;
    const struct extras *extras = t->plans->extras;
    const int count = null->parts.count;
    const double allowed = allowed_imbalance(s);
    const struct levelling in = {null->parts,
                                 t->x,
                                 s->x_in,
                                 s->x_out,
                                 .shifts = extras->shifts,
                                 extras->shifts + count,
                                 extras->means.means,
                                 null->excess_sums,
                                 allowed / (4 * sqrt(count)),
                                 LONGEST_SHIFT * s->accepted.largest_x};
    if (first) {
        queue_zero(t->queue, in.shifts, count * sizeof *in.shifts);
        queue_zero(t->queue, extras->means.offsets, count * sizeof *extras->means.offsets);
    }
    queue_run(t->queue, STEP(BALANCING_SHIFT, vector_shape(count, F64), in));
    queue_run(t->queue, STEP(SHIFT_LEVELS, vector_shape(t->a->n, F64), in));
}
