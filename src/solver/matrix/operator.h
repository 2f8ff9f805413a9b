/* All that CG and the preconditioners know of A, which is symmetric and in the solve's units. */
#pragma once

#include "kernels/matrix/residual.h"
#include "kernels/runtime/plan.h"

/* The caller's hint of where the unknowns are, in device memory. */
struct coordinates {
    const double *values;
    int count, dimensions;
    double scale; /* a power of two that brings their extent near 1 */
};

/* Zeros stand for what is not known, but for the sign. */
struct properties {
    double sign; /* A is sign 2^-exponent times the caller's */
    int exponent;
    const double *diagonal; /* in device memory */
    double least_diagonal, largest_entry;
    double stiff; /* diagonal entries from here up, if it is not 0, are far above the typical one */
    bool has_empty_rows, zero_row_sums;
    bool mixed_units;      /* many rows have negative sums, so constants are not smooth */
    double coupling;       /* the greatest sum of |a_ij| / a_ii over j != i */
    int coupling_exponent; /* the typical one of a row's sum of |a_ij| over j != i */
    struct coordinates coordinates;
};

struct linear_operator {
    int n;
    struct properties known;
    const struct stored_matrix *entries; /* or NULL */
    const void *own;

    /* q = A p, in the type of p. The last step has p.q as its total. */
    void (*add_product)(struct plan *plan, const struct linear_operator *a, struct array p,
                        void *q);
    /* r = b - A x, as accurately as can be. The last step has the totals of residual.h. */
    void (*add_true_residual)(struct plan *plan, const struct linear_operator *a,
                              struct residual_vectors vectors);
};

struct linear_operator operator_of(const struct stored_matrix *matrix);
