/* The row functions for known values. Their sums are in the caller's units. */
#pragma once

#include "kernels/known/kernels.h"
#include "kernels/runtime/compensated.h"
#include "kernels/runtime/row.h"

ROW struct compensated less_border(double start, const struct border *border, const double *x,
                                   int i)
{
    struct compensated sum = starting_at(start);
    FOR_BORDER(at, *border, i)
        sum = less_product(sum, border->values[at], x[border->columns[at]]);
    return sum;
}

/* One Jacobi sweep over a known row, from `swept` or else from b / pivot. Penalty rows may touch
 * each other, so weakly that two sweeps settle them. */
ROW double sweep(const struct lifting *in, int i, struct scaled_vector x, const double *swept)
{
    const double *b = in->given->values, *pivots = in->known.pivots;
    struct compensated sum = starting_at(b[i]);
    FOR_BORDER(at, in->known.border, i) {
        const int j = in->known.border.columns[at];
        const double neighbour = pivots[j] == 0 ? (x.values ? scaled(x.values[j], x.scale) : 0)
                                 : swept        ? swept[j]
                                                : b[j] / pivots[j];
        sum = less_product(sum, in->known.border.values[at], neighbour);
    }
    return value_of(sum) / pivots[i] + 0.0;
}

ROW struct scaled_vector candidate_of(const struct lifting *in)
{
    const struct scaled_vector x = {in->candidate, *in->x_out};
    return x;
}

ROW struct scaled_vector callers_x(const struct lifting *in)
{
    const struct scaled_vector x = {*in->x, {1, 1}};
    return x;
}

ROW struct row sweep_known_row(const struct lifting *in, int i, UNUSED int form)
{
    if (in->known.pivots[i] != 0)
        in->swept[i] = sweep(in, i, candidate_of(in), NULL);
    return empty_row();
}

ROW struct row solve_known_row(const struct lifting *in, int i, UNUSED int form)
{
    if (in->known.pivots[i] != 0)
        in->known_x[i] = sweep(in, i, candidate_of(in), in->swept);
    return empty_row();
}

ROW struct row lift_row(const struct lifting *in, int i, UNUSED int form)
{
    const double b = in->given->values[i], pivot = in->known.pivots[i];
    const double lifted =
        pivot != 0 ? 0 : value_of(less_border(b, &in->known.border, in->known_x, i));
    const double given = scaled(b, in->given->scale);
    struct row row = row_storing((void *)in->lifted->values, lifted);
    row.total[GIVEN_SQUARES] = given * given;
    row.total[LIFTED_LARGEST] = is_finite(lifted) ? fabs(lifted) : 0;
    row.total[LIFTED_OVERFLOWS] = !is_finite(pivot != 0 ? b / pivot : lifted);
    return row;
}

/* The lifted b was rounded, and penalty rows have moved since. This adds the difference to r. */
ROW struct row add_border_row(const struct lifting *in, int i, UNUSED int form)
{
    double r = in->r[i];
    if (in->known.pivots[i] == 0) {
        const struct compensated lifted =
            less_border(in->given->values[i], &in->known.border, in->known_x, i);
        r += scaled(value_of(less_product(lifted, 1, in->lifted->values[i])), in->lifted->scale);
    }
    struct row row = row_storing(in->r, r);
    add_to_norm(row.total, r);
    return row;
}

/* These two give the caller's x the same values as it had when it was checked. */
ROW struct row sweep_placed_row(const struct lifting *in, int i, UNUSED int form)
{
    if (in->known.pivots[i] != 0)
        in->swept[i] = sweep(in, i, callers_x(in), NULL);
    return empty_row();
}

ROW struct row place_known_row(const struct lifting *in, int i, UNUSED int form)
{
    if (in->known.pivots[i] == 0)
        return empty_row();
    return row_storing(*in->x, sweep(in, i, callers_x(in), in->swept));
}

ROW struct row known_residual_row(const struct lifting *in, int i, UNUSED int form)
{
    const double pivot = in->known.pivots[i], *x = *in->x;
    struct row row = empty_row();
    if (pivot != 0) {
        const double b = in->given->values[i];
        double r = value_of(less_product(less_border(b, &in->known.border, x, i), pivot, x[i]));
        r = is_finite(r) ? r : fma(-pivot, x[i], b); /* the product was rounded up to infinity */
        add_to_norm(row.total, scaled_size(r, in->given->scale));
    }
    return row;
}

#define COMPILED_KERNELS KNOWN_KERNELS
