/* Storing the caller's matrix as diagonals, or as sliced ELL without its zeros. */
#pragma once

#include "kernels/matrix/validation.h"

/* Rows past the matrix pad the diagonals with zeros. */
ROW struct row store_diagonals_row(const struct storing *in, int i, UNUSED int form)
{
    const struct source *s = &in->source;
    if (in->first == 0)
        in->values[i] = i < s->n ? scaled(source_diagonal_entry(s, i), in->scale) : 0;
    for (int d = in->first > 0 ? in->first : 1; d < in->end; d++) {
        double value = 0;
        if (in->offsets[d] < s->n - i) {
            const int j = i + in->offsets[d], from_edge = in->uppers - d;
            value = pair_value(s, s->upper ? source_entry(s, i, j, -1 - from_edge) : 0,
                               s->lower ? source_entry(s, j, i, from_edge) : 0);
        }
        in->values[d * in->pitch + i] = scaled(value, in->scale);
    }
    return empty_row();
}

ROW struct row count_terms_row(const struct slicing *in, int i, UNUSED int form)
{
    const struct span span = source_span(&in->source, i);
    struct row row = empty_row();
    int length = 0;
    for (int64_t place = span.first; place < span.end; place++) {
        const struct symmetric_entry entry = symmetric_entry_at(&in->source, i, span, place);
        length += entry.value != 0;
        row.total[MIRROR_MISSING] = larger(row.total[MIRROR_MISSING], entry.alone);
    }
    in->lengths[i] = length;
    return row;
}

ROW struct row place_terms_row(const struct slicing *in, int i, UNUSED int form)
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
    return empty_row();
}
