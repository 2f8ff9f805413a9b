/* A coarse matrix that keeps the fine one's star. */
#pragma once

#include "kernels/coarsening/halving.h"

/* The couplings on either side of the odd point, in series. */
ROW float lumped_along(const struct semicoarsening *in, const semicoarsening_run *at, int k,
                       int form)
{
    const int direction = CENTRE + direction_unit(AXIS_IN(form));
    const float first = fine_coupling(in, &at->fine[1], k, direction, form);
    const float second = fine_coupling(in, &at->fine[2], k, direction, form);
    const float share = second * reciprocal(first + second + odd_row_sum(in, at, k, form));
    return first * (at->has_odd[1] > 0 ? share : 1);
}

/* Those of three fine points side by side, each by the mean of its two ends' weights. */
ROW float lumped_across(const struct semicoarsening *in, const semicoarsening_run *at, int k,
                        int direction, int form)
{
    float sum = 0;
    FOR_STEPS(step) {
        const float weight = step == 0 ? 1
                                       : 0.5F * (shares_of(in, at, k, CENTRE, step, form).near +
                                                 shares_of(in, at, k, direction, step, form).near);
        sum = fma(weight, fine_coupling(in, &at->fine[1 + step], k, direction, form), sum);
    }
    return sum;
}

/* Where the coefficients are smooth, a star serves in place of P'AP. */
ROW struct row lumped_row(const struct semicoarsening *in, const semicoarsening_run *at, int k,
                          int form)
{
    const struct point *point = &at->run.from;
    if (is_padding(&in->coarse.grid, point, form))
        return clear_coarse_point(in, point->index, form);
    const direction_set directions =
        form & UNROLLED_BITS ? fine_directions(in, form) : in->coarse.directions;
    float couplings[AXES] = EMPTY, row_sum = 0;
    FOR_AXES(axis) {
        const int direction = CENTRE + direction_unit(axis);
        if (has_direction(directions, direction))
            couplings[axis] = axis == AXIS_IN(form) ? lumped_along(in, at, k, form)
                                                    : lumped_across(in, at, k, direction, form);
    }
    FOR_STEPS(step) {
        const float weight = step == 0 ? 1 : shares_of(in, at, k, CENTRE, step, form).near;
        row_sum = fma(weight, fine_row_sum(in, &at->fine[1 + step], k, form), row_sum);
    }

    FOR_AXES(axis) {
        const int direction = CENTRE + direction_unit(axis);
        if (has_direction(directions, direction))
            set_coarse(in, in->coarse.couplings,
                       slot_of(directions, direction) * in->coarse.pitch + point->index, k,
                       couplings[axis], form);
    }
    set_coarse(in, in->coarse.row_sums, point->index, k, row_sum, form);
    return empty_row();
}
