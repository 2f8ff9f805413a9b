/* Storing the caller's matrix as sliced rows, without its zeros. */
#ifndef KERNELS_ROWS_SLICING_H
#define KERNELS_ROWS_SLICING_H

#include "kernels/rows/row.h"
#include "kernels/source_entries.h"

/* The total is set if an entry has no mirror: some other row is then longer than it looks. */
ROW struct row count_terms_row(const struct slicing *in, int i)
{
    const struct span span = source_span(&in->source, i);
    struct row row = no_row();
    int length = 0;
    for (int64_t place = span.first; place < span.end; place++) {
        const struct symmetric_entry entry = symmetric_entry_at(&in->source, i, span, place);
        length += entry.value != 0;
        row.total[0] = larger(row.total[0], entry.alone);
    }
    in->lengths[i] = length;
    return row;
}

ROW struct row place_terms_row(const struct slicing *in, int i)
{
    const int64_t start = in->slices[i / SLICE] + i % SLICE;
    const int64_t width = (in->slices[i / SLICE + 1] - in->slices[i / SLICE]) / SLICE;
    const struct span span = source_span(&in->source, i);
    int64_t k = 0;
    for (int64_t place = span.first; place < span.end; place++) {
        const struct symmetric_entry entry = symmetric_entry_at(&in->source, i, span, place);
        if (entry.value == 0)
            continue;
        const int64_t at = k < width ? start + k * SLICE : in->tails[i] + k - width;
        in->columns[at] = entry.column;
        in->values[at] = scaled(entry.value, in->scale);
        if (entry.column == i)
            in->diagonal[i] = in->values[at];
        k++;
    }
    for (; k < width; k++)
        in->columns[start + k * SLICE] = i;
    return no_row();
}

#endif
