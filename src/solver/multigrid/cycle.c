/* The cycle, as steps. The way up mirrors the way down, which makes it symmetric. */
#include "solver/multigrid/multigrid.h"

static struct step smoothing(enum kernel kernel, const struct level *level, float weight,
                             const float *from, float *to)
{
    return (struct step){kernel, level->a.n, .single = true, .out = {to},
                         .in.smoothing = {level->a, level->b, from, level->scale, weight}};
}

static struct step transfer(enum kernel kernel, const struct level *fine, const float *from,
                            float *to)
{
    struct step step = {kernel, fine[1].a.n, .single = true, .in.transfer = fine->transfer};
    step.in.transfer.from = from;
    step.in.transfer.to = to;
    return step;
}

/* Improves level k's x, from zero unless this is a second visit. */
static void visit(struct plan *plan, const struct hierarchy *h, int k, bool again)
{
    const struct level *level = &h->levels[k], *coarse = level + 1;
    float *x = level->x, *spare = level->spare;

    if (again) {
        append(plan, smoothing(SWEEP, level, FIRST_WEIGHT, x, spare));
        append(plan, smoothing(SWEEP, level, SECOND_WEIGHT, spare, x));
    } else {
        append(plan, smoothing(PRESMOOTH, level, 0, NULL, x));
    }

    if (k + 1 < h->count) {
        append(plan, smoothing(DEFECT, level, 0, x, spare));
        append(plan, transfer(RESTRICT, level, spare, coarse->b));
        visit(plan, h, k + 1, false);
        if (coarse->twice)
            visit(plan, h, k + 1, true);
        append(plan, transfer(PROLONG, level, coarse->x, x));
    } else if (k > 0) {
        return; /* the coarsest level has no couplings, so smoothing has solved it */
    }

    append(plan, smoothing(SWEEP, level, SECOND_WEIGHT, x, spare));
    append(plan, smoothing(k == 0 ? LAST_SWEEP : SWEEP, level, FIRST_WEIGHT, spare, x));
}

const void *append_cycle(const struct preconditioner *m, struct plan *plan, const void *r,
                         bool single)
{
    (void)r, (void)single; /* the cycle reads narrow_r */
    const struct hierarchy *h = m->own;
    const struct level *finest = h->levels;
    if (h->sums) {
        struct step sum = smoothing(SUM_COUPLED, finest, 0, NULL, NULL);
        struct step remove = smoothing(REMOVE_MEAN, finest, 0, NULL, finest->b);
        remove.in.smoothing.sums = sum.totals = h->sums;
        append(plan, sum);
        append(plan, remove);
    }
    visit(plan, h, 0, false);
    return finest->x;
}
