/* The row functions of the building blocks. */
#pragma once

#include "kernels/blas/kernels.h"
#include "kernels/matrix/terms.h"

/* y = A x */
ROW struct row spmv_row(const struct product *in, int i, int form)
{
    return row_storing(in->y, row_product(&in->a, in->x, i, form));
}

/* y = A x, and x.y */
ROW struct row spmv_dot_row(const struct product *in, int i, int form)
{
    const real y = row_product(&in->a, in->x, i, form);
    struct row row = row_storing(in->y, y);
    row.total[THE_SUM] = times(AT(in->x, i), y);
    return row;
}

/* y = y + alpha x */
ROW struct row axpy_row(const struct vectors *in, int i, UNUSED int form)
{
    return row_storing(in->y, fma((real)in->alpha, AT(in->x, i), AT(in->y, i)));
}

ROW struct row dot_row(const struct vectors *in, int i, UNUSED int form)
{
    struct row row = empty_row();
    row.total[THE_SUM] = times(AT(in->x, i), AT(in->y, i));
    return row;
}

ROW struct row sum_row(const struct vectors *in, int i, UNUSED int form)
{
    struct row row = empty_row();
    row.total[THE_SUM] = (double)AT(in->x, i);
    return row;
}

/* y = x */
ROW struct row copy_row(const struct vectors *in, int i, int form)
{
    return row_storing(in->y, (real)get(array_of(in->x, TYPE_IN(form, X_ARRAY)), i));
}

ROW struct row gather_row(const struct gathering *in, int i, UNUSED int form)
{
    const int from = mapped(in->index, i);
    set(in->to, i, from < 0 ? 0 : (in->factors ? in->factors[i] : 1) * get(in->from, from));
    return empty_row();
}

#define COMPILED_KERNELS BLAS_KERNELS
