/* Storing the caller's matrix as diagonals, or as sliced ELL without its zeros. */
#pragma once

#include "kernels/matrix/validation.h"

/* Rows past the matrix pad the diagonals with zeros. */
ROW struct row store_diagonals_row(const struct storing *in, int i, int form)
{
    const struct source usual = specialised(&in->source, form), *s = &usual;
    if (in->first == 0)
        in->values[i] = i < s->n ? scaled(source_diagonal_entry(s, i), in->scale) : 0;
    for (int d = in->first > 0 ? in->first : 1; d < in->end; d++) {
        double value = 0;
        if (in->offsets[d] < s->n - i) {
            const int j = i + in->offsets[d], from_edge = in->uppers - d;
            value = s->upper ? source_entry(s, i, j, -1 - from_edge) : 0;
            if (s->symmetry != EXACT)
                value = pair_value(s, value, s->lower ? source_entry(s, j, i, from_edge) : 0);
        }
        in->values[d * in->pitch + i] = scaled(value, in->scale);
    }
    return empty_row();
}

ROW struct row count_terms_row(const struct slicing *in, int i, int form)
{
    const struct source *s = &in->source;
    const struct team team = own_team(form);
    const struct span span = source_span(s, i);
    int64_t zeros = 0;
    if (in->has_zeros) {
        FOR_PLACES(place, span.first, span.end, team)
            zeros += source_value(s, i, source_column(s, i, place), place) == 0;
        zeros = team_count(zeros, team);
    }
    if (team.lane == 0)
        in->lengths[i] = (int)(span.end - span.first - zeros);
    return empty_row();
}

/* A slice is as wide as its longest row, unless that would more than double its size. */
ROW struct row size_slice_row(const struct slicing *in, int slice, UNUSED int form)
{
    int64_t longest = 0, total = 0;
    for (int i = slice * SLICE; i < in->source.n && i < (slice + 1) * SLICE; i++) {
        longest = in->lengths[i] > longest ? in->lengths[i] : longest;
        total += in->lengths[i];
    }
    const bool cut = longest * SLICE > 2 * total;
    in->slices[slice] = SLICE * (cut ? total / SLICE : longest);
    struct row row = empty_row();
    row.total[SOME_ROW_CUT] = cut;
    return row;
}

ROW int slice_width(const struct slicing *in, int i)
{
    return (int)((in->slices[i / SLICE + 1] - in->slices[i / SLICE]) / SLICE);
}

ROW struct row size_tail_row(const struct slicing *in, int i, UNUSED int form)
{
    const int excess = in->lengths[i] - slice_width(in, i);
    in->tails[i] = excess > 0 ? excess : 0;
    return empty_row();
}

ROW void pad_row(const struct slicing *in, int i, int column, int length, struct team team)
{
    const int64_t start = in->slices[i / SLICE] + i % SLICE;
    const int width = slice_width(in, i);
    FOR_PLACES(k, length, width, team) {
        in->columns[start + k * SLICE] = column;
        in->values[start + k * SLICE] = 0;
    }
}

/* Every nonzero of the source has its mirror. The last row also fills the rest of its slice. */
ROW struct row place_terms_row(const struct slicing *in, int i, int form)
{
    const struct source s = specialised(&in->source, form);
    const struct team team = own_team(form);
    const struct span span = source_span(&s, i);
    const int64_t start = in->slices[i / SLICE] + i % SLICE;
    const int width = slice_width(in, i);
    int length = 0;
    FOR_ROUNDS(place, span.first, span.end, team) {
        const int64_t j = place < span.end ? source_column(&s, i, place) : -1;
        double value = place < span.end ? source_value(&s, i, j, place) : 0;
        const int k = next_place(&length, value != 0, team);
        if (value == 0)
            continue;
        if (s.symmetry != EXACT && j != i)
            value = pair_value(&s, value, source_mirror(&s, i, (int)j, place - span.first));
        const int64_t at = k < width ? start + (int64_t)k * SLICE : in->tails[i] + k - width;
        in->columns[at] = (int)j;
        in->values[at] = scaled(value, in->scale);
        if (j == i)
            in->diagonal[i] = scaled(value, in->scale);
    }
    pad_row(in, i, i, length, team);
    for (int beyond = i + 1; i == s.n - 1 && beyond % SLICE != 0; beyond++)
        pad_row(in, beyond, i, 0, team);
    return empty_row();
}
