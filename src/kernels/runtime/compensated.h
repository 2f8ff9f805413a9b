/* Sums of products as if in twice the precision: the rounding error of every product and sum is
 * carried along (Ogita, Rump and Oishi's Dot2). */
#pragma once

#include "kernels/runtime/portable.h"

#define UNIT_ROUNDOFF 0x1p-53

struct compensated {
    double sum, error;
    double lost; /* the sum of the sizes of the terms of `error` */
};

ROW struct compensated starting_at(double value)
{
    const struct compensated c = {value, 0, 0};
    return c;
}

ROW struct compensated less_product(struct compensated c, double a, double x)
{
    const double product = -a * x, next = c.sum + product, taken = next - c.sum;
    const double lost = ((c.sum - (next - taken)) + (product - taken)) + fma(-a, x, -product);
    c.sum = next;
    c.error += lost;
    c.lost += fabs(lost);
    return c;
}

ROW double value_of(struct compensated c)
{
    return c.sum + c.error;
}

/* How far the value may be off, beyond its own last digit. That is a bound for up to 128 terms,
 * and an estimate for more. It is 0 if no step was rounded. */
ROW double noise_of(struct compensated c)
{
    return 0x1p-46 * c.lost;
}
