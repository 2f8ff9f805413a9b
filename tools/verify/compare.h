/* Holds our operations against the vendor's, within what rounding can explain. */
#pragma once

#include <stdbool.h>

#include "cgsolve.h"

enum comparison {
    COMPARE_SPMV,
    COMPARE_AXPY,
    COMPARE_DOT,
    COMPARE_SUM,
    COMPARE_EXACT_DOT, /* of signs, which no order of summing can round */
    COMPARE_EXACT_SUM,
    COMPARE_RESIDUAL, /* what our solve reports, against cuSPARSE's b - Ax for our x */
    COMPARE_SOLUTION, /* |A (x - their x)|, after a whole CG each */
    COMPARISONS
};

/* Between vectors, that of the element nearest to its bound. */
struct difference {
    double value, bound;
};

struct verdict {
    struct difference differences[COMPARISONS];
    int64_t our_iterations, their_iterations;
};

static inline bool within_bound(struct difference difference)
{
    return difference.value <= difference.bound;
}

/* The device is a GPU, and `csr` a definite matrix in the form of problem_csr. */
struct verdict compare_with_vendor(cgsolve_device *device, const cgsolve_matrix *csr,
                                   cgsolve_precision precision);
