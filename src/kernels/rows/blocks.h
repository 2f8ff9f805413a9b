/* The building blocks: SpMV, axpy, dot and sum, and changes of precision. */
#ifndef KERNELS_ROWS_BLOCKS_H
#define KERNELS_ROWS_BLOCKS_H

#include "kernels/rows/terms.h"

ROW struct row spmv_row(const struct product *in, int i, int form)
{
    return row_of(row_product(&in->a, in->x, i, form));
}

ROW struct row axpy_row(const struct vectors *in, int i)
{
    return row_of(fma((real)in->alpha, AT(in->x, i), AT(in->y, i)));
}

ROW struct row dot_row(const struct vectors *in, int i)
{
    struct row row = no_row();
    row.total[0] = times(AT(in->x, i), AT(in->y, i));
    return row;
}

ROW struct row sum_row(const struct vectors *in, int i)
{
    struct row row = no_row();
    row.total[0] = (double)AT(in->x, i);
    return row;
}

/* Into this precision from the other. */
ROW struct row convert_row(const struct vectors *in, int i)
{
    return row_of(SINGLE ? (real)((const double *)in->x)[i] : (real)((const float *)in->x)[i]);
}

#endif
