/* From entries in any order to canonical CSR. Each entry leaves in its row a key, which holds its
 * column above its place among the caller's values. Sorted keys thus list a row's repeated entries
 * together, in the order that they came. */
#pragma once

#include "kernels/matrix/kernels.h"
#include "kernels/runtime/team.h"

ROW struct row check_pointers_row(const struct binning *in, int i, UNUSED int form)
{
    const struct span span = source_span(&in->source, i);
    struct row row = empty_row();
    row.total[FIRST_DECREASE] = flag_row(span.end < span.first, i);
    return row;
}

/* Until there are keys, this only counts. */
ROW void bin(const struct binning *in, int64_t i, int64_t j, int64_t place)
{
    const int64_t at = count_one(&in->cursors[i]);
    if (in->keys)
        in->keys[at] = (uint64_t)j << in->place_bits | (uint64_t)place;
}

/* Takes a compressed row, or else the next few entries of COO. */
ROW struct row bin_entries_row(const struct binning *in, int k, int form)
{
    const struct source *s = &in->source;
    const int64_t first = k * in->batch, end = first + in->batch;
    const struct span batch = {first, end < s->entries ? end : s->entries};
    const struct span span = in->rows ? batch : source_span(s, k);
    struct row row = empty_row();
    FOR_PLACES(place, span.first, span.end, own_team(form)) {
        const uint64_t i =
            in->rows ? (uint64_t)index_at(in->rows, s->wide_columns, place) - s->base : (uint64_t)k;
        const uint64_t j = (uint64_t)index_at(s->columns, s->wide_columns, place) - s->base;
        if (i < (uint64_t)s->n && j < (uint64_t)s->n)
            bin(in, (int64_t)(in->transposes ? j : i), (int64_t)(in->transposes ? i : j), place);
        else
            row.total[OUT_OF_RANGE] = larger(row.total[OUT_OF_RANGE], (double)(s->entries - place));
    }
    return row;
}

/* Each nonzero of a checked source goes to its own row, and to its mirror's. */
ROW struct row bin_pairs_row(const struct binning *in, int i, int form)
{
    const struct source *s = &in->source;
    const struct span span = source_span(s, i);
    FOR_PLACES(place, span.first, span.end, own_team(form)) {
        const int64_t j = source_column(s, i, place);
        if (source_value(s, i, j, place) == 0)
            continue;
        bin(in, i, j, value_place(s, j, place));
        if (j != i)
            bin(in, j, i, value_place(s, j, place));
    }
    return empty_row();
}

/* Each nonzero off the diagonal that lies in a known row or column. */
ROW struct row bin_border_row(const struct binning *in, int i, int form)
{
    const struct source *s = &in->source;
    const struct span span = source_span(s, i);
    struct row row = empty_row();
    FOR_PLACES(place, span.first, span.end, own_team(form)) {
        const int64_t j = source_column(s, i, place);
        if (j == i || source_value(s, i, j, place) == 0 || !touches_known(in->pivots, i, j))
            continue;
        bin(in, i, j, value_place(s, j, place));
        if (!s->upper || !s->lower)
            bin(in, j, i, value_place(s, j, place));
        row.total[SOME_BORDER] = 1;
    }
    return row;
}

ROW int keyed_column(const struct binning *in, int64_t at)
{
    return (int)(in->keys[at] >> in->place_bits);
}

ROW double keyed_value(const struct binning *in, int64_t at)
{
    return get(in->source.values, (int64_t)(in->keys[at] & ((1ULL << in->place_bits) - 1)));
}

/* Sums repeated entries. Until there are values to write, this only counts the sums. */
ROW struct row merge_repeats_row(const struct binning *in, int i, int form)
{
    const struct team team = own_team(form);
    const int64_t first = in->key_starts[i], end = in->key_starts[i + 1];
    int length = 0;
    FOR_ROUNDS(at, first, end, team) {
        const int j = at < end ? keyed_column(in, at) : -1;
        const bool leads = at < end && (at == first || keyed_column(in, at - 1) != j);
        const int k = next_place(&length, leads, team);
        if (!leads || !in->values)
            continue;
        const double share = j == i ? 1 : in->share;
        double sum = share * keyed_value(in, at);
        for (int64_t next = at + 1; next < end && keyed_column(in, next) == j; next++)
            sum += share * keyed_value(in, next);
        in->columns[in->starts[i] + k] = j;
        in->values[in->starts[i] + k] = sum;
    }
    if (!in->values && team.lane == 0)
        in->starts[i] = length;
    return empty_row();
}
