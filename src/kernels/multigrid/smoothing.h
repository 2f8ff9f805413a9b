/* Smoothing on one level: Chebyshev's polynomial of degree 2, as two weighted l1-Jacobi sweeps. */
#pragma once

#include "kernels/multigrid/grid.h"

struct balance {
    float x, defect; /* x_i and (b - Ax)_i */
    float weight;    /* d + sum |c|, which bounds the row's share of the spectrum */
    bool coupled;
};

/* `from_zero`: x is what one sweep makes of zero, worked out on the way. */
ROW float smoothed(const struct smoothing *in, int i, bool from_zero)
{
    return from_zero ? FIRST_WEIGHT * in->scale[i] * in->b[i] : in->x[i];
}

ROW struct balance balance_of(const struct smoothing *in, int i, int form, bool from_zero)
{
    const struct point point = point_of(in->a.grid.side, i);
    const float x = smoothed(in, i, from_zero), row_sum = in->a.row_sums[i];
    float flux = row_sum * x, couplings = 0, magnitudes = 0;
    FOR_SLOTS(k, &in->a, form) {
        const struct link link = link_of(&in->a, &point, k, form);
        flux = fma(link.forward, x - smoothed(in, link.ahead, from_zero), flux);
        flux = fma(link.backward, x - smoothed(in, link.behind, from_zero), flux);
        couplings += link.forward + link.backward;
        magnitudes += fabs(link.forward) + fabs(link.backward);
    }
    const struct balance balance = {x, in->b[i] - flux, row_sum + (couplings + magnitudes),
                                    magnitudes > 0};
    return balance;
}

/* Both sweeps on the way down, from x = 0. */
ROW struct row presmooth_row(const struct smoothing *in, int i, int form)
{
    const struct balance row = balance_of(in, i, form, true);
    const float scale = in->scale[i];
    return row_storing(in->to, scale > 0 ? fma(SECOND_WEIGHT * scale, row.defect, row.x)
                                         : -scale * in->b[i]);
}

/* Dividing here is cheaper than reading the scale. */
ROW struct row sweep_row(const struct smoothing *in, int i, int form)
{
    const struct balance row = balance_of(in, i, form, false);
    const float change = (row.coupled ? in->weight * row.defect : in->b[i]) / row.weight;
    return row_storing(in->to, row.weight > 0 ? (row.coupled ? row.x : 0) + change : 0);
}

/* The last sweep of the cycle gives z, and r.z. */
ROW struct row last_sweep_row(const struct smoothing *in, int i, int form)
{
    struct row row = sweep_row(in, i, form);
    row.total[B_DOT_X] = times(in->b[i], row.stores[0].value);
    return row;
}

ROW struct row defect_row(const struct smoothing *in, int i, int form)
{
    const struct balance row = balance_of(in, i, form, false);
    return row_storing(in->to, row.coupled ? row.defect : 0);
}
