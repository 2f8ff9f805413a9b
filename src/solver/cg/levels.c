/* Choosing the level of x on each part of the null space, where the one that it has will not do. */
#include "solver/cg/solve.h"
#include "solver/parts/parts.h"

/* A shift that is longer than this many times the largest entry of x would be a drift. */
#define LONGEST_SHIFT 0x1p12

static struct levelling levelling_of(const struct solve *t)
{
    return (struct levelling){t->a->known.null_space.parts, t->x, t->state->x_in, t->state->x_out};
}

void centre_levels(struct solve *t)
{
    struct arena scratch = {t->queue};
    const int n = t->a->n;
    struct levelling in = levelling_of(t);
    in.diagonal = t->a->known.diagonal;
    in.largest_entry = t->a->known.largest_entry;
    in.weights = t->work->v.q;
    in.weighted = t->work->v.r;
    queue_run(t->queue, STEP(WEIGH_LEVELS, vector_shape(n, F64), in));

    in.weights = means_of(&scratch, n, in.parts, in.weights).means;
    in.weighted = means_of(&scratch, n, in.parts, in.weighted).means;
    in.shifts = arena_alloc(&scratch, in.parts.count, sizeof *in.shifts);
    queue_run(t->queue, STEP(CENTRING_SHIFT, vector_shape(in.parts.count, F64), in));
    queue_run(t->queue, STEP(SHIFT_LEVELS, vector_shape(n, F64), in));
    arena_free(&scratch);
}

/* The means at hand must be those of the best x's residual. */
void balance_levels(struct solve *t)
{
    const struct cg_state *s = t->state;
    struct levelling *in = &t->levels;
    if (!in->shifts) {
        *in = levelling_of(t);
        in->shifts = arena_zeros(&t->memory, in->parts.count, sizeof *in->shifts);
        in->last_sums = arena_zeros(&t->memory, in->parts.count, sizeof *in->last_sums);
        in->means = t->plans->extras->means.means;
        in->excess_sums = t->a->known.null_space.excess_sums;
        in->negligible = smaller(s->own_allowed, scaled(s->allowed, s->from_whole)) /
                         (4 * sqrt(in->parts.count));
        in->longest_shift = LONGEST_SHIFT * s->accepted.largest_x;
    }
    queue_run(t->queue, STEP(BALANCING_SHIFT, vector_shape(in->parts.count, F64), *in));
    queue_run(t->queue, STEP(SHIFT_LEVELS, vector_shape(t->a->n, F64), *in));
}
