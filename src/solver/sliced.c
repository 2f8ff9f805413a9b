/* Sliced rows, the storage for a matrix whose diagonals are mostly empty. */
#include "kernels/source_entries.h"
#include "solver/rows.h"
#include "solver/stored.h"

static void list_symmetric(struct queue *queue, const void *context, struct collector *collector)
{
    (void)queue;
    const struct source *s = context;
    for (int i = 0; i < s->n; i++) {
        const struct span span = source_span(s, i);
        for (int64_t place = span.first; place < span.end; place++) {
            const struct symmetric_entry entry = symmetric_entry_at(s, i, span, place);
            if (entry.value != 0)
                add_entry(collector, i, entry.column, entry.value);
            if (entry.value != 0 && entry.alone)
                add_entry(collector, entry.column, i, entry.value);
        }
    }
}

/* Adds the mirrors that are not stored, on the host. */
static struct source both_triangles(struct arena *scratch, struct arena *staging,
                                    const struct descriptor *d)
{
    const struct source source = source_of(scratch, d, to_host);
    const struct rows rows = collect_rows(scratch, source.n, list_symmetric, &source);
    give_back(staging);
    if (!ok(scratch->queue))
        return source;
    const struct descriptor whole = describe_rows(rows, source.n, CGSOLVE_BOTH);
    return source_of(staging, &whole, to_device);
}

/* As long as the slice's longest row, unless that would more than double its size. */
static int64_t slice_width(const int *lengths, int rows, bool *cut)
{
    int64_t longest = 0, total = 0;
    for (int i = 0; i < rows && i < SLICE; i++) {
        longest = lengths[i] > longest ? lengths[i] : longest;
        total += lengths[i];
    }
    if (longest * SLICE <= 2 * total)
        return longest;
    *cut = true;
    return total / SLICE;
}

static const int64_t *uploaded(struct stored *a, const int64_t *starts, int64_t count)
{
    int64_t *copy = take(&a->memory, count, sizeof *copy);
    copy_bytes(a->memory.queue, copy, starts, count * sizeof *copy);
    return copy;
}

/* Where each row's excess over its slice starts, and after them the end of all terms. */
static const int64_t *find_tails(struct arena *scratch, const int *lengths, const int64_t *slices,
                                 int n)
{
    int64_t *tails = take_host(scratch, n + 1, sizeof *tails);
    if (tails)
        tails[0] = slices[(n + SLICE - 1) / SLICE];
    for (int i = 0; tails && i < n; i++) {
        const int64_t excess = lengths[i] - (slices[i / SLICE + 1] - slices[i / SLICE]) / SLICE;
        tails[i + 1] = tails[i] + (excess > 0 ? excess : 0);
    }
    return tails;
}

/* Finds where the slices and the tails start, and returns the number of terms in all. */
static int64_t lay_out(struct arena *scratch, struct slicing *in, struct stored *a)
{
    const int n = a->n, count = (n + SLICE - 1) / SLICE;
    const int *lengths = to_host(scratch, in->lengths, n, sizeof *lengths);
    int64_t *slices = take_host(scratch, count + 1, sizeof *slices);
    if (!ok(scratch->queue))
        return 0;

    bool cut = false;
    for (int s = 0, i = 0; s < count; s++, i += SLICE)
        slices[s + 1] = slices[s] + SLICE * slice_width(&lengths[i], n - i, &cut);
    in->slices = uploaded(a, slices, count + 1);
    const int64_t *tails = cut ? find_tails(scratch, lengths, slices, n) : NULL;
    in->tails = tails ? uploaded(a, tails, n + 1) : NULL;
    return tails ? tails[n] : slices[count];
}

void store_sliced(struct arena *scratch, struct arena *staging, const struct descriptor *d,
                  const struct source *source, struct stored *a)
{
    struct queue *queue = scratch->queue;
    struct slicing in = {*source, power_of_two(a->sign, -a->exponent),
                         take(scratch, a->n, sizeof *in.lengths)};
    if (measure(queue, (struct step){COUNT_TERMS, a->n, .in.slicing = in}).of[0] > 0) {
        in.source = both_triangles(scratch, staging, d);
        run_step(queue, (struct step){COUNT_TERMS, a->n, .in.slicing = in});
    }

    const int64_t terms = lay_out(scratch, &in, a);
    a->values = terms + a->n;
    in.columns = take(&a->memory, terms, sizeof *in.columns);
    in.values = take_zeros(&a->memory, a->values, sizeof *in.values);
    in.diagonal = in.values ? in.values + terms : NULL;
    run_step(queue, (struct step){PLACE_TERMS, a->n, .in.slicing = in});
    a->exact = (struct matrix){
        {SLICED},         a->n, in.diagonal, in.values, .columns = in.columns, .slices = in.slices,
        .tails = in.tails};
}
