/* Finding what the caller's matrix holds, and refusing it with the reason if it will not do. */
#include <stdio.h>

#include "solver/stored.h"

/* The faults of one row, found by inspecting it again alone. */
struct faults {
    struct fault not_finite, asymmetric;
};

static struct faults faults_of(struct arena *scratch, struct inspection in, int row)
{
    struct faults faults = {0}, *found = take_zeros(scratch, 1, sizeof faults);
    if (!found)
        return faults;
    in.first_row = row;
    in.not_finite = &found->not_finite;
    in.asymmetric = &found->asymmetric;
    run_step(scratch->queue, (struct step){INSPECT_ENTRIES, 1, .in.inspection = in});
    copy_bytes(scratch->queue, &faults, found, sizeof faults);
    return faults;
}

static void refuse_faults(struct arena *scratch, const struct inspection *in, bool transposed,
                          const double *totals)
{
    const int not_finite = flagged_row(totals[ENTRIES_FIRST_NOT_FINITE]);
    const int row = not_finite >= 0 ? not_finite : flagged_row(totals[ENTRIES_FIRST_ASYMMETRIC]);
    if (row < 0)
        return;
    const struct faults faults = faults_of(scratch, *in, row);
    const struct fault fault = not_finite >= 0 ? faults.not_finite : faults.asymmetric;
    const int i = transposed ? fault.column : row, j = transposed ? row : fault.column;

    if (not_finite >= 0)
        fail(scratch->queue, CGSOLVE_INVALID_MATRIX, "A(%d, %d) is %s, and must be finite", i, j,
             isnan(fault.value) ? "NaN" : "Inf");
    else if (totals[ENTRIES_ABOVE] == 0 || totals[ENTRIES_BELOW] == 0)
        fail(scratch->queue, CGSOLVE_ONE_TRIANGLE,
             "the matrix is not symmetric, for only its %s triangle is stored: A(%d, %d) is %g, "
             "and A(%d, %d) is 0",
             i < j ? "upper" : "lower", i, j, fault.value, j, i);
    else
        fail(scratch->queue, CGSOLVE_NOT_SYMMETRIC,
             "the matrix is not symmetric: A(%d, %d) is %.15g, but A(%d, %d) is %.15g", i, j,
             fault.value, j, i, fault.mirror);
}

static void list_offsets(struct arena *scratch, const uint8_t *offset_used, int reach,
                         struct stored *a)
{
    const uint8_t *used = to_host(scratch, offset_used, (int64_t)reach + 1, 1);
    for (int offset = 1; used && offset <= reach; offset++)
        a->uppers += used[offset];
    a->offsets = take_host(&a->memory, (int64_t)a->uppers + 1, sizeof *a->offsets);
    for (int offset = 1, d = 1; used && a->offsets && offset <= reach; offset++)
        if (used[offset])
            a->offsets[d++] = offset;
}

/* The scale puts the smallest diagonal entry as far below 1 as the largest entry is above it. */
static void choose_scale(struct queue *queue, const double *diagonal, double largest,
                         struct stored *a)
{
    const int positive = flagged_row(diagonal[DIAGONAL_FIRST_POSITIVE]);
    const int negative = flagged_row(diagonal[DIAGONAL_FIRST_NEGATIVE]);
    if (positive >= 0 && negative >= 0)
        fail(
            queue, CGSOLVE_NOT_DEFINITE,
            "the matrix is not definite: its diagonal is positive in row %d and negative in row %d",
            positive, negative);
    if (!a->has_diagonal)
        return;
    const int least = EXPONENT_CEILING - (int)diagonal[DIAGONAL_TINIEST];
    const int range = exponent_of(largest) - least;
    a->sign = negative >= 0 ? -1 : 1;
    a->exponent = exponent_of(largest) - (range / 2 < 1000 ? range / 2 : 1000);
    a->least_diagonal = ldexp(1.0, least - a->exponent);
    a->largest = ldexp(largest, -a->exponent);
}

static struct totals inspect_entries(struct queue *queue, struct inspection in)
{
    const int all = in.source.count, at_once = diagonals_at_once(queue, &in.source, all);
    const int sums = outputs_of(INSPECT_ENTRIES, ANY).sums;
    struct totals whole = {{0}};
    do {
        in.end_diagonal = all - in.first_diagonal > at_once ? in.first_diagonal + at_once : all;
        const struct totals part =
            measure(queue, (struct step){INSPECT_ENTRIES, in.source.n, .in.inspection = in});
        for (int t = 0; t < MOST_TOTALS; t++)
            whole.of[t] = t < sums ? whole.of[t] + part.of[t] : larger(whole.of[t], part.of[t]);
        in.first_diagonal = in.end_diagonal;
    } while (in.first_diagonal < all);
    return whole;
}

void inspect(struct arena *scratch, const struct descriptor *d, const struct source *source,
             double tolerance, enum purpose purpose, struct stored *a)
{
    struct queue *queue = scratch->queue;
    const struct inspection in = {*source, tolerance, take_zeros(scratch, a->n, 1),
                                  .end_diagonal = source->count};
    const struct totals entries = inspect_entries(queue, in);
    refuse_faults(scratch, &in, d->transposed, entries.of);
    const struct totals diagonal =
        measure(queue, (struct step){INSPECT_DIAGONAL, a->n, .in.inspection = in});

    list_offsets(scratch, in.offset_used, (int)entries.of[ENTRIES_REACH], a);
    a->nonzeros = (int64_t)(entries.of[ENTRIES_NONZERO] + diagonal.of[DIAGONAL_NONZERO]);
    a->has_diagonal = diagonal.of[DIAGONAL_NONZERO] > 0;
    a->warnings = entries.of[ENTRIES_ROUGH] > 0 ? CGSOLVE_ROUGHLY_SYMMETRIC : 0;
    if (purpose == FOR_SOLVING)
        choose_scale(queue, diagonal.of, entries.of[ENTRIES_LARGEST], a);
}
