/* Finding the rows that give their unknowns outright: those that hold only their diagonal entry,
 * and penalty rows, whose other entries vanish beside it. */
#pragma once

#include "kernels/matrix/kernels.h"
#include "kernels/matrix/terms.h"

#define VANISHING 0x1p-32

/* The entry in column j neither moves the row's own unknown, nor does it, through that unknown,
 * move x_j. A matrix that is merely scaled badly fails the second test. */
ROW bool is_negligible(const struct source *s, double entry, double pivot, int j)
{
    if (entry == 0 || fabs(entry) > VANISHING * fabs(pivot))
        return entry == 0;
    return fabs(entry / pivot * entry) <= VANISHING * fabs(source_diagonal_entry(s, j));
}

enum row_kind { UNKNOWN_ROW, LONE_ROW, PENALTY_ROW };

/* By the entries that the source holds in this row. Most rows are settled by their first. */
ROW enum row_kind kind_of_row(const struct source *s, int i, double pivot)
{
    const struct span span = source_span(s, i);
    enum row_kind kind = pivot != 0 ? LONE_ROW : UNKNOWN_ROW;
    for (int64_t place = span.first; place < span.end && kind != UNKNOWN_ROW; place++) {
        const int64_t j = source_column(s, i, place);
        const double entry = source_value(s, i, j, place);
        if (j != i && entry != 0)
            kind = is_negligible(s, entry, pivot, (int)j) ? PENALTY_ROW : UNKNOWN_ROW;
    }
    return kind;
}

ROW struct row mark_known_row(const struct marking *in, int i, int form)
{
    const struct source s = specialised(&in->source, form);
    const double pivot = source_diagonal_entry(&s, i);
    const enum row_kind kind = kind_of_row(&s, i, pivot);
    struct row row = row_storing(in->pivots, kind != UNKNOWN_ROW ? pivot : 0);
    row.total[SOME_PENALTY] = kind == PENALTY_ROW;
    return row;
}

/* Where one triangle counts, an entry is also in its mirror's row. Racing rows store the same. */
ROW struct row unmark_mirrors_row(const struct marking *in, int i, UNUSED int form)
{
    const struct source *s = &in->source;
    const struct span span = source_span(s, i);
    for (int64_t place = span.first; place < span.end; place++) {
        const int64_t j = source_column(s, i, place);
        const double pivot = 0 <= j && j < s->n && j != i ? in->pivots[j] : 0;
        if (pivot != 0 && !is_negligible(s, source_value(s, i, j, place), pivot, i))
            in->pivots[j] = 0;
    }
    return empty_row();
}

/* With no border it is quicker to store the known rows like any others, and then empty them. */
ROW struct row empty_known_row(const struct emptying *in, int i, int form)
{
    if (in->pivots[i] != 0)
        set_diagonal(&in->a, i, 0, form);
    return empty_row();
}
