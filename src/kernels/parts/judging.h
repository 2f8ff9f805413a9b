/* What a part's row sums tell: whether they are meant to be zero, and what it hangs on by. */
#pragma once

#include "kernels/matrix/terms.h"
#include "kernels/parts/kernels.h"

/* It is a float, or has at most 11 digits. */
ROW bool looks_rounded(double value)
{
    value = fabs(value);
    if (value == 0 || (double)(float)value == value)
        return true;
    while (value >= 1e11)
        value /= 10;
    while (value < 1e10)
        value *= 10;
    return fabs(value - rint(value)) <= 0x1p-10;
}

ROW struct row measure_row(const struct measuring *in, int i, int form)
{
    const int part = in->parts.of[i];
    if (part == NO_PART || in->measure == ONE)
        return row_storing(in->values, 1);
    const struct terms terms = terms_of(&in->a, i, form);
    double sum = 0, outside = 0;
    FOR_TERMS(k, terms, form) {
        const struct term term = term_of(&in->a, &terms, k, form);
        sum += term.value;
        outside += in->measure == CUT && in->parts.of[term.column] != part ? term.value : 0;
    }

    const double diagonal = diagonal_of(&in->a, i, form);
    switch (in->measure) {
    case SQUARED_ROW_SUM:
        return row_storing(in->values, sum * sum);
    case SHARE_ABOVE:
        return row_storing(in->values, larger(sum / diagonal, 0));
    case SHARE_BELOW:
        return row_storing(in->values, larger(-sum / diagonal, 0));
    case ALL_DIGITS:
        return row_storing(in->values, !looks_rounded(scaled(diagonal, in->a_out)));
    case CUT:
        return row_storing(in->values, (vanishes(sum, 4 * diagonal) ? 0 : sum) - outside);
    default:
        return row_storing(in->values, sum);
    }
}

#define ASSEMBLY_SHARE 0x1p-44 /* what assembling in double may leave of a row's sum */
#define PRINTED_SHARE 0x1p-36  /* and what printing more digits than looks_rounded can see may */

/* Rounding moves sums both ways, and they mostly cancel over a part. A true tie to the ground only
 * raises them. If they add up to less than zero, the part cannot be meant to be definite. */
ROW bool sums_to_zero(const struct judging *in, int part, double sum, double norm)
{
    const double above = in->largest[SHARE_ABOVE][part], below = in->largest[SHARE_BELOW][part];
    if (above > larger(8 * below, ASSEMBLY_SHARE))
        return false;
    const bool shown = in->largest[ALL_DIGITS][part] == 0 || above <= PRINTED_SHARE;
    return above <= ASSEMBLY_SHARE || sum <= 0 || (sum <= 4 * norm && shown);
}

/* A part that is definite after all is left with no rows. */
ROW struct row judge_part_row(const struct judging *in, int part, UNUSED int form)
{
    const double size = in->parts.sizes[part], sum = in->means[ROW_SUM][part] * size;
    const double norm = sqrt(in->means[SQUARED_ROW_SUM][part] * size);
    const bool null = sums_to_zero(in, part, sum, norm);
    struct row row = row_storing(in->parts.sizes, null ? size : 0);
    row.stores[1] = store(in->excess_sums, null ? sum : 0);
    row.total[NULL_PARTS] = null;
    row.total[LEAK_SQUARES] = null ? larger(sum * sum, norm * norm) / size : 0;
    row.total[GREATEST_SLACK] = null ? 0 : 1 / larger(sum, DBL_MIN);
    return row;
}

/* Takes each row's sum off its diagonal entry. What is taken is so small that `excess` is exact. */
ROW struct row absorb_row(const struct absorbing *in, int i, int form)
{
    const int part = in->parts.of[i];
    if (part == NO_PART || in->parts.sizes[part] == 0) {
        in->parts.of[i] = NO_PART;
        return row_storing(in->excess, 0);
    }
    const struct terms terms = terms_of(&in->a, i, form);
    const double diagonal = diagonal_of(&in->a, i, form);
    double others = 0;
    int own = 0;
    FOR_TERMS(k, terms, form) {
        const struct term term = term_of(&in->a, &terms, k, form);
        others -= term.column != i ? term.value : 0;
        own = term.column == i && term.value != 0 ? k : own;
    }
    ((double *)in->a.diagonal)[i] = others;
    if (form & SLICED)
        ((double *)in->a.values)[sliced_place(&terms, own)] = others;
    return row_storing(in->excess, diagonal - others);
}

/* How far a part's level is off, as far as its own sum of the residual shows. */
ROW struct row level_error_row(const struct weak_links *in, int part, UNUSED int form)
{
    struct row row = empty_row();
    row.total[LARGEST_LEVEL_ERROR] =
        in->cuts[part] > 0 ? fabs(in->residuals[part]) / in->cuts[part] : 0;
    return row;
}
