/* The weights of interpolation. */
#pragma once

#include "kernels/coarsening/halving.h"

/* Operator-dependent interpolation. An odd point's weights are its couplings to the planes below
 * and above it, each divided by the sum of both and of its row sum. */
ROW struct row weights_row(const struct semicoarsening *in, const struct run *run, int k, int form)
{
    const struct point *point = &run->from;
    if (is_padding(&in->coarse.grid, point, form)) {
        set_weights(in->weights, point->index, k, 0, 0, form);
        return empty_row();
    }
    const struct point odd = fine_point(in, point, 1, form);
    float below = 0, above = 0, magnitudes = 0;
    FOR_DIRECTIONS(direction)
        if (has_direction(fine_directions(in, form), direction)) {
            const float coupling = fine_coupling(in, &odd, k, direction, form);
            if (direction_step(direction, AXIS_IN(form)) > 0)
                above += coupling;
            if (direction_step(direction, AXIS_IN(form)) < 0)
                below += coupling;
            magnitudes += fabs(coupling);
        }
    above = positive_part(above);
    /* With no weight at all, the point would act as a fixed value on coarser levels. */
    below = (below <= 0) & (above == 0) ? magnitudes : positive_part(below);
    const float exists = has_odd_point(in, point, 1, form) ? 1.0F : 0.0F;
    const float scale = exists * reciprocal(below + above + row_sum_along(in, &odd, k, form));
    set_weights(in->weights, point->index, k, (below + above) * scale, above * scale, form);
    return empty_row();
}
