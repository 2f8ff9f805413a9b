/* What a part's row sums tell: whether they are meant to be zero, and what it hangs on by. */
#pragma once

#include "kernels/matrix/terms.h"
#include "kernels/parts/kernels.h"

#define ALL_DIGITS 0x1p53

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
    const bool is_meant_as_zero =
        vanishes(sum, 4 * diagonal) || (in->null.of && in->null.of[i] != NO_PART);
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
        return row_storing(in->values, (is_meant_as_zero ? 0 : sum) - outside);
    default:
        return row_storing(in->values, sum);
    }
}

#define PRINTED_SHARE 0x1p-36 /* what printing more digits than fineness_of can see may leave */
#define FLOAT_SHARE 0x1p-20   /* and what assembling in float may */

/* Rounding moves sums both ways, and they mostly cancel over a part, where a true tie to the ground
 * only raises them. A part that is definite as it stands is believed unless it looks like that. */
ROW bool is_rounded(const struct judging *in, int part, double sum, double norm)
{
    const double above = in->largest[SHARE_ABOVE][part], below = in->largest[SHARE_BELOW][part];
    const double couplings = in->largest[COUPLING_FINENESS][part];
    const double diagonals = in->largest[DIAGONAL_FINENESS][part];
    const double shown = couplings > 0 && diagonals <= couplings ? 2 / couplings : 0;
    if (sum > 4 * norm || above > larger(8 * below, in->some_deficit ? shown : 0))
        return false;
    if (sum < -4 * norm)
        return below <= larger(shown, FLOAT_SHARE);
    return sum <= 0 || diagonals < ALL_DIGITS || above <= PRINTED_SHARE;
}

/* Taking the sums off the diagonal would change a long or weakly linked part too much. Leaving them
 * costs CG a few iterations for each part. So they are left in the few parts with this share of the
 * rows. */
#define LITERAL_SHARE 0.125

/* A part that is definite after all is left with no rows. */
ROW struct row judge_part_row(const struct judging *in, int part, UNUSED int form)
{
    const double size = in->parts.sizes[part], sum = in->means[ROW_SUM][part] * size;
    const double norm = sqrt(in->means[SQUARED_ROW_SUM][part] * size);
    const bool exact =
        larger(in->largest[SHARE_ABOVE][part], in->largest[SHARE_BELOW][part]) <= ASSEMBLY_SHARE;
    const bool rounded = !exact && is_rounded(in, part, sum, norm), null = exact || rounded;
    struct row row = row_storing(in->parts.sizes, null ? size : 0);
    const bool literal = rounded && size > LITERAL_SHARE * (double)in->n;
    row.stores[1] = store(in->parts.literal, literal);
    row.stores[2] = store(in->excess_sums, rounded && !literal ? sum : 0);
    row.total[NULL_PARTS] = null;
    row.total[LITERAL_PARTS] = literal;
    row.total[LEAK_SQUARES] = rounded ? larger(sum * sum, norm * norm) / size : 0;
    row.total[GREATEST_SLACK] = null ? 0 : 1 / larger(sum, DBL_MIN);
    return row;
}

/* Takes each row's sum off its diagonal entry. That is so little that the difference is exact. */
ROW struct row absorb_row(const struct other_diagonal *in, int i, int form)
{
    if (on_part(&in->parts, in->parts.sizes, i) == 0)
        in->parts.of[i] = NO_PART;
    if (in->parts.of[i] == NO_PART || on_part(&in->parts, in->parts.literal, i) != 0)
        return row_storing(in->diagonal, 0);
    const double old = diagonal_of(&in->a, i, form), lowered = old - sum_of_row(&in->a, i, form);
    set_diagonal(&in->a, i, lowered, form);
    return row_storing(in->diagonal, old - lowered);
}

/* A diagonal for preconditioners, with which the literal parts' negative sums are positive. */
ROW struct row mend_diagonal_row(const struct other_diagonal *in, int i, int form)
{
    const double sum =
        on_part(&in->parts, in->parts.literal, i) != 0 ? sum_of_row(&in->a, i, form) : 0;
    return row_storing(in->diagonal, diagonal_of(&in->a, i, form) + (fabs(sum) - sum));
}

ROW struct row swap_diagonal_row(const struct other_diagonal *in, int i, int form)
{
    const double old = diagonal_of(&in->a, i, form);
    set_diagonal(&in->a, i, in->diagonal[i], form);
    return row_storing(in->diagonal, old);
}

/* How far a part's level is off, as far as its own sum of the residual shows. */
ROW struct row level_error_row(const struct weak_links *in, int part, UNUSED int form)
{
    struct row row = empty_row();
    row.total[LARGEST_LEVEL_ERROR] =
        in->cuts[part] > 0 ? fabs(in->residuals[part]) / in->cuts[part] : 0;
    return row;
}
