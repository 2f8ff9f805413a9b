/* What a row function is. These headers are compiled twice, with SINGLE as 0 and as 1. */
#ifndef KERNELS_ROWS_ROW_H
#define KERNELS_ROWS_ROW_H

#include "kernels/plan.h"

#if SINGLE
typedef float real;
#else
typedef double real;
#endif

#define AT(array, i) (((const real *)(array))[i])

/* A row function returns its results and the loop stores them, so that a GPU thread can load
 * several rows before it stores any. Set-up kernels with many outputs store for themselves. */
struct row {
    real value[MOST_STORES];
    float narrow;
    double total[MOST_TOTALS]; /* terms of the sums, then of the maxima, which are not negative */
};

ROW struct row row_of(real value)
{
    struct row row = EMPTY;
    row.value[0] = value;
    return row;
}

ROW struct row no_row(void)
{
    return row_of(0);
}

ROW double times(real a, real b)
{
    return (double)a * (double)b;
}

/* The CPU runs its unrolled loops on tiles far from the ends alone, so that they vectorise. */
ROW bool within(int i, int offset, int n, int form)
{
    return (form & (ON_GPU ? INNER : UNROLLED_BITS)) ||
           (unsigned)i + (unsigned)offset < (unsigned)n;
}

#endif
