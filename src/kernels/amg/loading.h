/* From the matrix to algebraic multigrid's finest level. */
#pragma once

#include "kernels/amg/kernels.h"
#include "kernels/matrix/terms.h"
#include "kernels/runtime/team.h"

ROW float within_range(double value, double range)
{
    const double size = larger(smaller(fabs(value), range), 1 / range);
    return (float)(value < 0 ? -size : value > 0 ? size : 0);
}

/* Sums of couplings must still fit in a float, and so must their reciprocals. */
ROW float narrowed(double value, struct power scale)
{
    return within_range(scaled(value, scale), 0x1p90);
}

/* These may hold penalties. Assembly on a mesh leaves more rounding in them than a stencil does. */
ROW float narrowed_sum(double sum, double diagonal, struct power scale)
{
    return vanishes(sum, 4 * diagonal) ? 0 : within_range(scaled(sum, scale), 0x1p112);
}

ROW double in_units(const struct loading *in, int i, struct term term)
{
    return in->units ? term.value * (in->units[i] * in->units[term.column]) : term.value;
}

ROW struct row count_couplings_row(const struct loading *in, int i, int form)
{
    const struct terms terms = terms_of(&in->a, i, form);
    double sum = 0, pull = 0;
    int count = 0;
    FOR_TERMS(k, terms, form) {
        const struct term term = term_of(&in->a, &terms, k, form);
        const double value = in_units(in, i, term);
        sum += value;
        pull += larger(-value, 0);
        count += (term.value != 0) & (term.column != i);
    }
    const struct term own = {diagonal_of(&in->a, i, form), i};
    const double diagonal = in_units(in, i, own);
    in->graph.a.starts[i] = count;
    in->graph.row_sums[i] = narrowed_sum(sum, diagonal, in->scale);
    struct row row = empty_row();
    row.total[GREATEST_PULL] = diagonal > 0 ? pull / diagonal : 0;
    return row;
}

ROW struct row load_couplings_row(const struct loading *in, int i, int form)
{
    const struct team team = own_team(form);
    const struct terms terms = terms_of(&in->a, i, form & SLICED);
    const int64_t start = in->graph.a.starts[i];
    int length = 0;
    FOR_ROUNDS(k, 0, terms.count, team) {
        const struct term term = term_of(&in->a, &terms, (int)k, form & SLICED);
        const bool coupled = term.value != 0 && term.column != i;
        const int64_t at = start + next_place(&length, coupled, team);
        if (coupled) {
            in->graph.a.columns[at] = term.column;
            in->graph.a.values[at] = narrowed(in_units(in, i, term), in->scale);
        }
    }
    return empty_row();
}
