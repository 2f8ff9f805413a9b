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
        add_correction(plan, h, v, k + 1);                     /* coarse x ~ (P'AP)^-1 coarse b */
        level->prolong(plan, own, v[k], v[k + 1].x);           /* x = x + P coarse x */
    }
    /* Presmoothing solves the coarsest level. If that is the only one, it may owe dot(b, x). */
    if (!coarsest || (finest && level->postsmooth))
        level->postsmooth(plan, own, v[k], finest); /* x = x + S' (b - A x) */
}

void add_correction(struct plan *plan, const struct hierarchy *h, const struct level_vectors *v,
                    int k)
{
    for (int visit = 0; visit < h->levels[k].visits; visit++)
        cycle(plan, h, v, k, visit == 0);
}

struct level_vectors *take_level_vectors(struct arena *arena, const struct hierarchy *h, int first)
{
    struct level_vectors *v = arena_host(arena, h->count, sizeof *v);
    for (int k = first; v && k < h->count; k++) {
        const int64_t pitch = pitch_for(h->levels[k].n);
        /* Zeros keep finite what no step on a rank's part of a level writes. */
        float *all = (arena->queue->ranks ? arena_zeros : arena_alloc)(
            arena, (2 + h->levels[k].visits) * pitch, sizeof *all);
        if (all)
            v[k] = (struct level_vectors){all, all + pitch, all + 2 * pitch, all + 3 * pitch};
    }
    return v;
}

struct level_vectors lent_level_vectors(struct arena *arena, int n, double *lent)
{
    float *b = (float *)lent;
    return (struct level_vectors){b, b + pitch_for(n), arena_alloc(arena, pitch_for(n), sizeof *b)};
}
