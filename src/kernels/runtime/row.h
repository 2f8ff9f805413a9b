/* What a row function is. It is compiled with REAL_BITS as 64, as 32, or once with each. */
#pragma once

#include "kernels/runtime/step.h"

#if REAL_BITS == 32
typedef float real;
#define REAL F32
#define IN_REAL(name) name##_F32
#define IF_F64(...)
#else
typedef double real;
#define REAL F64
#define IN_REAL(name) name##_F64
#define IF_F64(...) __VA_ARGS__
#endif

#define AT(reals, i) (((const real *)(reals))[i])

enum { MOST_STORES = 4 };

/* A value for one array, at the row's own index. */
struct store {
    struct array to;
    real value;
    bool wanted;
};

/* A row function returns its stores, and the loop makes them. A GPU thread can thus load several
 * rows before it stores any. Set-up kernels may also write for themselves. */
struct row {
    struct store stores[MOST_STORES];
    double total[MOST_TOTALS]; /* the terms of a maximum are not negative */
};

ROW struct store store_as(enum scalar type, void *array, real value)
{
    const struct store store = {{array, type}, value, true};
    return store;
}

ROW struct store store(void *reals, real value)
{
    return store_as(REAL, reals, value);
}

ROW struct row empty_row(void)
{
    const struct row row = EMPTY;
    return row;
}

ROW struct row row_storing(void *reals, real value)
{
    struct row row = EMPTY;
    row.stores[0] = store(reals, value);
    return row;
}

ROW void write_row(const struct row *row, int i)
{
    FOR_UNROLLED(int s = 0; s < MOST_STORES; s++)
        if (row->stores[s].wanted)
            set(row->stores[s].to, i, (double)row->stores[s].value);
}

ROW double times(real a, real b)
{
    return (double)a * (double)b;
}

/* The CPU runs its unrolled loops on tiles far from the ends alone, so that they vectorise. */
ROW bool within(int i, int offset, int n, int form)
{
    const bool inside = (unsigned)i + (unsigned)offset < (unsigned)n;
    return ON_GPU ? (form & INNER) || inside
                  : (form & UNROLLED_BITS) || __builtin_expect(inside, 1);
}
