/* The smoother's scale at a point. */
#pragma once

#include "kernels/multigrid/storage.h"

ROW float positive_part(float value)
{
    return value > 0 ? value : 0;
}

ROW float reciprocal(float value)
{
    return value >= FLT_MIN ? 1 / value : 0;
}

/* From the row sum and the sum of the positive couplings. A narrow one is a guess from the bits and
 * a step of Newton's method, which is cheap enough to work out again in place of loading it. */
ROW float scale_from(float row_sum, float pull, int form)
{
    const float weight = fma(2.0F, pull, row_sum);
    if (!(form & NARROW))
        return reciprocal(weight);
    const float guess = float_of(0x7EF311C7U - word_of(weight));
    const uint32_t kept = weight >= FLT_MIN ? UPPER_HALF : 0;
    return float_of(word_of(guess * fma(-weight, guess, 2.0F)) & kept);
}
