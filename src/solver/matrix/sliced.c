/* Sliced ELL, the storage for a matrix whose diagonals are mostly empty. */
#include "solver/matrix/stored.h"
#include "solver/sorting/sorting.h"

/* Finds where the slices and the tails start, and returns the number of terms in all. */
static int64_t lay_out(struct slicing *in, struct stored_matrix *a)
{
    struct queue *queue = a->memory.queue;
    const struct shape slices = {(a->n + SLICE - 1) / SLICE, F64, .row_cost = SLICE};
    in->slices = arena_alloc(&a->memory, slices.rows + 1, sizeof *in->slices);
    const bool cut = queue_measure(queue, STEP(SIZE_SLICES, slices, *in)).of[SOME_ROW_CUT] > 0;
    const int64_t sliced = counts_to_starts(queue, in->slices, slices.rows, 0);
    if (!cut)
        return sliced;
    in->tails = arena_alloc(&a->memory, a->n + 1, sizeof *in->tails);
    queue_run(queue, STEP(SIZE_TAILS, vector_shape(a->n, F64), *in));
    return counts_to_starts(queue, in->tails, a->n, sliced);
}

void store_sliced(struct arena *staging, const struct descriptor *d, struct source source,
                  struct stored_matrix *a)
{
    struct queue *queue = staging->queue;
    const bool unpaired = source.symmetry == UNPAIRED; /* the mean of a pair may then be zero */
    if (unpaired)
        source = add_mirrors(staging, d, source);
    struct slicing in = {source, power_of_two(a->known.sign, -a->known.exponent),
                         arena_alloc(staging, a->n, sizeof *in.lengths),
                         .has_zeros = unpaired || source.pivots || a->window ||
                                      source.entries != a->nonzeros + a->known_rows};
    const struct shape teams = source_teams(&source);
    queue_run(queue, STEP(COUNT_TERMS, teams, in));

    const int64_t terms = lay_out(&in, a);
    a->values = terms + a->n;
    in.columns = arena_alloc(&a->memory, terms, sizeof *in.columns);
    in.values = arena_alloc(&a->memory, a->values, sizeof *in.values);
    in.diagonal = in.values ? in.values + terms : NULL;
    queue_zero(queue, in.diagonal, a->n * sizeof *in.diagonal);
    queue_run(queue, STEP(PLACE_TERMS, for_storing(specialised_teams(&source)), in));
    const struct shape shape = {a->n, F64, SLICED, .row_cost = teams.row_cost};
    a->reference = (struct matrix){on_window(a->window, shape), a->n,      in.diagonal, in.values,
                                   .columns = in.columns,       in.slices, in.tails};
}
