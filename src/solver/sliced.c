/* Sliced rows, the storage for a matrix whose diagonals are mostly empty. Built on the host. */
#include "kernels/source_entries.h"
#include "solver/rows.h"
#include "solver/stored.h"

/* Both triangles of the symmetric matrix, without zeros. */
static void list_symmetric(struct queue *queue, const void *context, struct collector *collector)
{
    (void)queue;
    const struct source *s = context;
    for (int i = 0; i < s->n; i++) {
        const struct span span = source_span(s, i);
        for (int64_t place = span.first; place < span.end; place++) {
            const int64_t j = source_column(s, i, place);
            const double own = source_value(s, i, j, place);
            if (own == 0)
                continue;
            const double mirror = j == i ? own : source_mirror(s, i, (int)j, place - span.first);
            const double value = j == i ? own : pair_value(s, own, mirror);
            if (value != 0)
                add_entry(collector, i, (int)j, value);
            if (value != 0 && mirror == 0)
                add_entry(collector, (int)j, i, value);
        }
    }
}

static int64_t length_of(const struct rows *rows, int n, int i)
{
    return i < n ? rows->starts[i + 1] - rows->starts[i] : 0;
}

/* As long as the slice's longest row, unless that would more than double its size. */
static int64_t slice_width(const struct rows *rows, int n, int first)
{
    int64_t longest = 0, total = 0;
    for (int i = first; i < first + SLICE; i++) {
        longest = length_of(rows, n, i) > longest ? length_of(rows, n, i) : longest;
        total += length_of(rows, n, i);
    }
    return longest * SLICE <= 2 * total ? longest : total / SLICE;
}

struct layout {
    int64_t *slices, *tails;
    int *columns;
    double *values; /* the terms, and then the diagonal */
};

static void place_row(const struct rows *rows, int i, const struct stored *a, struct layout to)
{
    const struct power scale = power_of_two(a->sign, -a->exponent);
    const int64_t start = to.slices[i / SLICE], width = (to.slices[i / SLICE + 1] - start) / SLICE;
    const int64_t length = length_of(rows, a->n, i);
    for (int64_t k = 0; k < length || k < width; k++) {
        const int64_t at = k < width ? start + k * SLICE + i % SLICE : to.tails[i] + k - width;
        to.columns[at] = k < length ? rows->columns[rows->starts[i] + k] : i;
        to.values[at] = k < length ? scaled(rows->values[rows->starts[i] + k], scale) : 0;
        if (k < length && to.columns[at] == i)
            to.values[to.tails[a->n] + i] = to.values[at];
    }
}

static const void *uploaded(struct stored *a, const void *array, int64_t count, size_t size)
{
    void *copy = take(&a->memory, count, size);
    copy_bytes(a->memory.queue, copy, array, count * size);
    return copy;
}

void store_sliced(struct arena *scratch, const struct descriptor *d, struct stored *a)
{
    const int n = a->n, slices = (n + SLICE - 1) / SLICE;
    const struct source source = source_of(scratch, d, to_host);
    const struct rows rows = collect_rows(scratch, n, list_symmetric, &source);
    struct layout to = {take_host(scratch, slices + 1, sizeof *to.slices),
                        take_host(scratch, n + 1, sizeof *to.tails)};
    if (!ok(scratch->queue))
        return;

    for (int s = 0; s < slices; s++)
        to.slices[s + 1] = to.slices[s] + SLICE * slice_width(&rows, n, s * SLICE);
    to.tails[0] = to.slices[slices];
    for (int i = 0; i < n; i++) {
        const int64_t width = (to.slices[i / SLICE + 1] - to.slices[i / SLICE]) / SLICE;
        const int64_t excess = length_of(&rows, n, i) - width;
        to.tails[i + 1] = to.tails[i] + (excess > 0 ? excess : 0);
    }
    const int64_t terms = to.tails[n];
    a->values = terms + n;
    to.columns = take_host(scratch, terms, sizeof *to.columns);
    to.values = take_host(scratch, a->values, sizeof *to.values);
    for (int i = 0; i < n && ok(scratch->queue); i++)
        place_row(&rows, i, a, to);

    const double *values = uploaded(a, to.values, a->values, sizeof *values);
    a->exact = (struct matrix){
        .shape.form = SLICED,
        .n = n,
        .diagonal = values ? values + terms : NULL,
        .values = values,
        .columns = uploaded(a, to.columns, terms, sizeof *to.columns),
        .slices = uploaded(a, to.slices, slices + 1, sizeof *to.slices),
        .tails = terms > to.tails[0] ? uploaded(a, to.tails, n + 1, sizeof *to.tails) : NULL};
}
