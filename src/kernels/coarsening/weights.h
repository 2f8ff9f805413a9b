/* The weights of interpolation. */
#pragma once

#include "kernels/coarsening/halving.h"

/* Operator-dependent interpolation. An odd point's weights are its couplings to the planes below
 * and above it, each divided by the sum of both and of its row sum. */
ROW struct row weights_row(const struct semicoarsening *in, const semicoarsening_run *at, int k,
                           int form)
{
    const struct point *point = &at->run.from;
    if (is_padding(&in->coarse.grid, point, form)) {
        set_weights(in->weights, point->index, k, 0, 0, form);
        return empty_row();
    }
    float below = 0, above = 0, magnitudes = 0;
    FOR_DIRECTIONS(direction)
        if (has_direction(fine_directions(in, form), direction)) {
            const float coupling = fine_coupling(in, &at->fine[2], k, direction, form);
            if (direction_step(direction, AXIS_IN(form)) > 0)
                above += coupling;
            if (direction_step(direction, AXIS_IN(form)) < 0)
                below += coupling;
            magnitudes += fabs(coupling);
        }
    above = positive_part(above);
    /* With no weight at all, the point would act as a fixed value on coarser levels. */
    below = ((below <= 0) & (above == 0)) ? magnitudes : positive_part(below);
    const float scale = at->has_odd[1] * reciprocal(below + above + odd_row_sum(in, at, k, form));
    set_weights(in->weights, point->index, k, (below + above) * scale, above * scale, form);
    return empty_row();
}
