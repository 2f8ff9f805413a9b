/* Finding the units of the unknowns: a positive v with A v near zero. D is the diagonal of A. */
#pragma once

#include "kernels/amg/kernels.h"
#include "kernels/matrix/terms.h"

/* v = D^-1/2 */
ROW struct row first_units_row(const struct unit_search *in, int i, UNUSED int form)
{
    const double diagonal = AT(in->a.diagonal, i);
    return row_storing(in->to, diagonal > 0 ? 1 / sqrt(diagonal) : 0);
}

/* A damped Jacobi step on A v = 0 that keeps v positive, times the factor. */
ROW struct row relax_units_row(const struct unit_search *in, int i, int form)
{
    const double v = in->units[i], diagonal = AT(in->a.diagonal, i);
    const double change = row_product(&in->a, in->units, i, form) / (diagonal > 0 ? diagonal : 1);
    return row_storing(in->to, in->factor * larger(v - 0.8 * change, 0.2 * v));
}

/* D v, and v'D v */
ROW struct row weigh_units_row(const struct unit_search *in, int i, UNUSED int form)
{
    const double weighed = AT(in->a.diagonal, i) * in->units[i];
    struct row row = row_storing(in->to, weighed);
    row.total[UNIT_ENERGY] = weighed * in->units[i];
    return row;
}

/* The smoother vector, but at least the factor times v; and the greatest term of its energy. */
ROW struct row blend_units_row(const struct unit_search *in, int i, UNUSED int form)
{
    const double v = larger(in->smoother[i], in->factor * in->units[i]);
    struct row row = row_storing(in->to, v);
    row.total[UNIT_ENERGY] = AT(in->a.diagonal, i) * v * v;
    return row;
}
