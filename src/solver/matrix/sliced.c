/* Sliced ELL, the storage for a matrix whose diagonals are mostly empty. */
#include "solver/matrix/csr_builder.h"
#include "solver/matrix/stored.h"

static void list_symmetric(UNUSED struct queue *queue, const void *context, const struct csr *rows)
{
    const struct source *s = context;
    for (int i = 0; i < s->n; i++) {
        const struct span span = source_span(s, i);
        for (int64_t place = span.first; place < span.end; place++) {
            const struct symmetric_entry entry = symmetric_entry_at(s, i, span, place);
            if (entry.value != 0)
                add_entry(rows, i, entry.column, entry.value);
            if (entry.value != 0 && entry.alone)
                add_entry(rows, entry.column, i, entry.value);
        }
    }
}

/* Adds the mirrors that are not stored, on the host. */
static struct source both_triangles(struct arena *scratch, struct arena *staging,
                                    const struct descriptor *d)
{
    const struct source source = source_of(scratch, d, arena_to_host);
    const struct csr rows = build_csr(scratch, source.n, list_symmetric, &source);
    arena_free(staging);
    if (!queue_ok(scratch->queue))
        return source;
    const struct descriptor whole = describe_csr(rows, source.n, CGSOLVE_BOTH);
    return source_of(staging, &whole, arena_to_device);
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

/* Where each row's excess over its slice starts, and after them the end of all terms. */
static const int64_t *find_tails(struct arena *scratch, const int *lengths, const int64_t *slices,
                                 int n)
{
    int64_t *tails = arena_host(scratch, n + 1, sizeof *tails);
    if (tails)
        tails[0] = slices[(n + SLICE - 1) / SLICE];
    for (int i = 0; tails && i < n; i++) {
        const int64_t excess = lengths[i] - (slices[i / SLICE + 1] - slices[i / SLICE]) / SLICE;
        tails[i + 1] = tails[i] + (excess > 0 ? excess : 0);
    }
    return tails;
}

/* Finds where the slices and the tails start, and returns the number of terms in all. */
static int64_t lay_out(struct arena *scratch, struct slicing *in, struct stored_matrix *a)
{
    const int n = a->n, count = (n + SLICE - 1) / SLICE;
    const int *lengths = arena_to_host(scratch, in->lengths, n, sizeof *lengths);
    int64_t *slices = arena_host(scratch, count + 1, sizeof *slices);
    if (!queue_ok(scratch->queue))
        return 0;

    bool cut = false;
    for (int s = 0, i = 0; s < count; s++, i += SLICE)
        slices[s + 1] = slices[s] + SLICE * slice_width(&lengths[i], n - i, &cut);
    in->slices = arena_copy(&a->memory, slices, count + 1, sizeof *slices);
    const int64_t *tails = cut ? find_tails(scratch, lengths, slices, n) : NULL;
    in->tails = tails ? arena_copy(&a->memory, tails, n + 1, sizeof *tails) : NULL;
    return tails ? tails[n] : slices[count];
}

void store_sliced(struct arena *scratch, struct arena *staging, const struct descriptor *d,
                  const struct source *source, struct stored_matrix *a)
{
    struct queue *queue = scratch->queue;
    struct slicing in = {*source, power_of_two(a->known.sign, -a->known.exponent),
                         arena_alloc(scratch, a->n, sizeof *in.lengths)};
    const struct shape rows = source_shape(a->n, a->nonzeros);
    if (queue_measure(queue, STEP(COUNT_TERMS, rows, in)).of[MIRROR_MISSING] > 0) {
        in.source = both_triangles(scratch, staging, d);
        queue_run(queue, STEP(COUNT_TERMS, rows, in));
    }

    const int64_t terms = lay_out(scratch, &in, a);
    a->values = terms + a->n;
    in.columns = arena_alloc(&a->memory, terms, sizeof *in.columns);
    in.values = arena_zeros(&a->memory, a->values, sizeof *in.values);
    in.diagonal = in.values ? in.values + terms : NULL;
    queue_run(queue, STEP(PLACE_TERMS, rows, in));
    const struct shape shape = {a->n, F64, SLICED, .row_cost = rows.row_cost};
    a->reference = (struct matrix){
        shape, a->n, in.diagonal, in.values, .columns = in.columns, in.slices, in.tails};
}
