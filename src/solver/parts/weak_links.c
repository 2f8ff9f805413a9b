/* Where a set of rows hangs on by weak couplings, a small residual says little of its level. The
 * error of that level is about the residual's sum over the set, divided by what it hangs on by. */
#include "solver/parts/parts.h"

/* What counts as weak falls in bands, and each band gives larger sets. */
#define BAND 0x1p-6
enum { MOST_BANDS = 12 };

double level_error(struct queue *queue, const struct linear_operator *a, double *r, double weak,
                   double allowed)
{
    double error = 0;
    for (int band = 1; error <= allowed && queue_ok(queue); band++) {
        struct arena scratch = {queue};
        struct found_parts found;
        const struct parts sets =
            find_parts(&scratch, a->entries, (struct labelling){.firm = weak}, &found);
        const struct weak_links in = {
            means_of(&scratch, a->entries, sets, r).means,
            measure_parts(&scratch, a->entries,
                          (struct measuring){.parts = sets, CUT, .null = a->known.null_space.parts})
                .means};
        const struct step errors = STEP(LEVEL_ERRORS, vector_shape(sets.count, F64), in);
        error = larger(error, queue_measure(queue, errors).of[LARGEST_LEVEL_ERROR]);
        arena_free(&scratch);
        if (found.greatest_weak == 0 || weak <= a->known.bottleneck)
            break;
        weak = band < MOST_BANDS ? BAND * found.greatest_weak : 0;
    }
    return error;
}
