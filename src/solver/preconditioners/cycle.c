/* These calls only record steps in a plan. On each level, A is the matrix, S the smoother's rough
 * inverse of it, and P the prolongation from the next coarser level. A prime is a transpose. */
#include "solver/preconditioners/cycle.h"

/* Improves x on level k. The way up mirrors the way down, which makes the cycle symmetric. */
static void cycle(struct plan *plan, const struct hierarchy *h, const struct level_vectors *v,
                  int k, bool from_zero)
{
    const struct level_type *level = h->levels[k].type;
    const void *own = h->levels[k].own;
    const bool finest = k == 0, coarsest = k == h->count - 1;

    level->presmooth(plan, own, v[k], from_zero); /* x = x + S (b - A x) */
    if (!coarsest) {
        level->restrict_residual(plan, own, v[k], v[k + 1].b); /* coarse b = P' (b - A x) */
        for (int visit = 0; visit < h->levels[k + 1].visits; visit++)
            cycle(plan, h, v, k + 1, visit == 0);    /* coarse x ~ (P'AP)^-1 coarse b */
        level->prolong(plan, own, v[k], v[k + 1].x); /* x = x + P coarse x */
    }
    /* Presmoothing solves the coarsest level. If that is the only one, it may owe dot(b, x). */
    if (!coarsest || (finest && level->postsmooth))
        level->postsmooth(plan, own, v[k], finest); /* x = x + S' (b - A x) */
}

void add_cycle(struct plan *plan, const struct hierarchy *h, const struct level_vectors *vectors)
{
    cycle(plan, h, vectors, 0, true);
}

struct level_vectors *take_level_vectors(struct arena *arena, const struct hierarchy *h,
                                         double *lent)
{
    struct level_vectors *v = arena_host(arena, h->count, sizeof *v);
    for (int k = 0; v && k < h->count; k++) {
        const int64_t pitch = pitch_for(h->levels[k].n);
        v[k].b = k == 0 ? (float *)lent : arena_alloc(arena, 2 * pitch, sizeof(float));
        v[k].x = v[k].b ? v[k].b + pitch : NULL;
        v[k].spare = arena_alloc(arena, pitch, sizeof(float));
    }
    return v;
}
