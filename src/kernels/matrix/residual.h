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

enum {
    SQUARES,           /* r.r */
    MAGNIFIED_SQUARES, /* the same for entries below TINY, magnified lest they underflow */
    ENERGY,            /* x.b */
    TERM_SQUARES,      /* of a_ii x_i */
    LARGEST_CHANGE,    /* of r_i / a_ii */
    LARGEST_X
};

#define TINY 0x1p-300
#define MAGNIFICATION 0x1p600
