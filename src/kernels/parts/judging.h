/* What a part's row sums tell: whether they are meant to be zero, and what it hangs on by. */
#pragma once

#include "kernels/matrix/terms.h"
#include "kernels/parts/kernels.h"

/* One over the relative error that rounding the value may have made: to a float, or to the digits
 * that it shows. It is 0 for a value so short that it is probably exact. */
ROW double fineness_of(double value)
{
    value = fabs(value);
    const double as_float = (double)(float)value == value ? 0x1p24 : ALL_DIGITS;
    const double split = value * (0x1p41 + 1), leading_bits = split - (split - value);
    if (value == leading_bits)
        return 0;
    while (value >= 1e4)
        value /= 10;
    while (value < 1e3)
        value *= 10;
    double fineness = 2e3;
    for (int digits = 4; digits <= 11; digits++) {
        if (fabs(value - rint(value)) <= 0x1p-44 * value)
            return digits == 4 ? 0 : smaller(larger(fineness, 2e5), as_float);
        value *= 10;
        fineness *= 10;
    }
    return as_float;
}

ROW double finest_coupling(const struct measuring *in, int i, int form)
{
    const struct terms terms = terms_of(&in->a, i, form);
    double finest = 0;
    for (int k = 0; k < terms.count && finest < ALL_DIGITS; k++) {
        const struct term term = term_of(&in->a, &terms, k, form);
        if (term.column > i)
            finest = larger(finest, fineness_of(scaled(term.value, in->a_out)));
    }
    return finest;
}

ROW double diagonal_fineness(const struct measuring *in, int i, int form)
{
    return fineness_of(scaled(diagonal_of(&in->a, i, form), in->a_out));
}

/* The rows of this kernel are a few of the matrix's, evenly apart. */
ROW struct row sample_digits_row(const struct measuring *in, int k, int form)
{
    const int i = (int)((int64_t)k * in->a.n / SAMPLED_ROWS);
    struct row row = empty_row();
    row.total[FINEST_COUPLING] = finest_coupling(in, i, form);
    row.total[FINEST_DIAGONAL] = diagonal_fineness(in, i, form);
    return row;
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
    case DIAGONAL_FINENESS:
        return row_storing(in->values, diagonal_fineness(in, i, form));
    case COUPLING_FINENESS:
        return row_storing(in->values, finest_coupling(in, i, form));
    case CUT:
        return row_storing(in->values, (vanishes(sum, 4 * diagonal) ? 0 : sum) - outside);
    default:
        return row_storing(in->values, sum);
    }
}

#define PRINTED_SHARE 0x1p-36 /* what printing more digits than fineness_of can see may leave */

/* The sums are within the rounding that the values show, or else they look like rounding. That
 * moves sums both ways, and they mostly cancel over a part, where a true tie to the ground only
 * raises them. If they add up to less than zero, the part cannot be meant to be definite. */
ROW bool sums_to_zero(const struct judging *in, int part, double sum, double norm)
{
    const double above = in->largest[SHARE_ABOVE][part], below = in->largest[SHARE_BELOW][part];
    const double couplings = in->largest[COUPLING_FINENESS][part];
    const double diagonals = in->largest[DIAGONAL_FINENESS][part];
    if (above <= ASSEMBLY_SHARE || (shows_rounding(couplings, diagonals) && above <= 2 / couplings))
        return true;
    const bool may_be_rounded = diagonals < ALL_DIGITS || above <= PRINTED_SHARE;
    return above <= 8 * below && (sum <= 0 || (sum <= 4 * norm && may_be_rounded));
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
