/* The building blocks: SpMV, axpy, dot and sum, and changes of type. */
#pragma once

#include "kernels/matrix/matrix.h"

struct product {
    struct matrix a;
    const void *x;
    void *y;
};

struct vectors {
    const void *x;
    void *y;
    double alpha;
};

/* to[i] = factors[i] from[index[i]], or 0 for an index of -1. Either array may be NULL. */
struct gathering {
    struct array from, to;
    const int *index;
    const double *factors;
};

/* The one total of each kernel that has any. */
enum { THE_SUM };

/* COPY takes x in any type. */
enum { X_ARRAY };
#define COPY_FORMS(F) F(TYPED(X_ARRAY, F64)) F(TYPED(X_ARRAY, F32))

// clang-format off
#define BLAS_KERNELS(KERNEL)                                                     \
    KERNEL(SPMV,     spmv_row,     product, PRODUCT_FORMS, PURE)                 \
    KERNEL(SPMV_DOT, spmv_dot_row, product, PRODUCT_FORMS, PURE | SUMS(THE_SUM)) \
    KERNEL(AXPY,     axpy_row,     vectors, ONE_FORM,      PURE)                 \
    KERNEL(DOT,      dot_row,      vectors, ONE_FORM,      PURE | SUMS(THE_SUM)) \
    KERNEL(SUM,      sum_row,      vectors, ONE_FORM,      PURE | SUMS(THE_SUM)) \
    KERNEL(COPY,     copy_row,     vectors, COPY_FORMS,    PURE)                 \
    KERNEL(GATHER,   gather_row,   gathering, ONE_FORM,    0)
// clang-format on

BLAS_KERNELS(DECLARE_BOTH)

static inline struct shape copy_shape(int n, enum scalar from, enum scalar to)
{
    const struct shape shape = {n, to, TYPED(X_ARRAY, from), 0, 0};
    return shape;
}
