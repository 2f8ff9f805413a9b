/* What any operator's true residual, r = b - Ax, is formed from, and the totals that it leaves. */
#pragma once

#include "kernels/runtime/portable.h"

/* A caller's vector, and the factor that takes it to the solve's units. */
struct scaled_vector {
    const double *values;
    struct power scale;
};

struct residual_vectors {
    const struct scaled_vector *b; /* in device memory, so that one plan serves every b */
    const double *x;
    double *r;
};

/* A later step that amends r has only the first two. */
enum {
    SQUARES,           /* r.r */
    MAGNIFIED_SQUARES, /* the same for entries below TINY, magnified lest they underflow */
    ENERGY,            /* x.b */
    TERM_SQUARES,      /* of a_ii x_i */
    NOISE,             /* how far r itself may be off */
    LARGEST_CHANGE,    /* of r_i / a_ii */
    LARGEST_X
};

#define TINY 0x1p-300
#define MAGNIFICATION 0x1p600

ROW void add_to_norm(double *totals, double entry)
{
    const double magnified = smaller(fabs(entry), TINY) * MAGNIFICATION;
    totals[SQUARES] = entry * entry;
    totals[MAGNIFIED_SQUARES] = magnified * magnified;
}

ROW double true_norm(const double *totals)
{
    if (totals[SQUARES] < TINY * TINY)
        return sqrt(totals[MAGNIFIED_SQUARES]) / MAGNIFICATION;
    return sqrt(totals[SQUARES]);
}

/* The size of a residual in other units, where it must not pass for zero. */
ROW double scaled_size(double value, struct power power)
{
    const double size = fabs(scaled(value, power));
    return value != 0 && size < DBL_MIN ? DBL_MIN : size;
}

/* The norm of two orthogonal pieces. hypot would round differently on different devices. */
ROW double joined(double a, double b)
{
    const double large = a < b ? b : a, small = a < b ? a : b;
    return small > 0 && is_finite(large) ? large * sqrt(1 + (small / large) * (small / large))
                                         : large + small;
}
