/* All that CG and the preconditioners know of A, which is symmetric and in the solve's units. */
#pragma once

#include "kernels/known/kernels.h"
#include "kernels/parts/kernels.h"
#include "solver/ranks/partition.h"

/* The caller's hint of where the unknowns are, in device memory. */
struct coordinates {
    const double *values;
    int64_t count; /* on all ranks, each of which holds those from its cut on */
    const int64_t *cuts;
    int dimensions;
    double scale; /* a power of two that brings their extent near 1 */
};

/* The constant on each of these parts is a null vector of A, or was one before rounding. */
struct null_space {
    struct parts parts;
    int literal_parts;
    /* What was taken off the caller's diagonal in the other parts, so that their sums are zero. */
    const double *excess, *excess_sums; /* for each row and for each part; or NULL */
    double leak; /* the norm that rounding may give the residual's means, if |x_i| <= 1 */
    double *mended_diagonal; /* the one to set preconditioners up from, unless it is NULL */
};

/* A row is stiff if its diagonal entry is this many times the typical one. */
#define STIFFNESS 0x1p20

/* Zeros stand for what is not known, but for the sign. */
struct properties {
    double sign; /* A is sign 2^-exponent times the caller's */
    int exponent;
    bool unscaled;          /* each solve finds those two from its first product */
    const double *diagonal; /* in device memory */
    double least_diagonal, largest_entry;
    double stiff; /* diagonal entries from here up, if it is not 0, are far above the typical one */
    bool has_empty_rows;   /* in the caller's matrix */
    bool m_matrix;         /* a dominant one, so it is definite but for `null_space` */
    bool some_deficit;     /* a row has a slightly negative sum, as rounding leaves */
    bool mixed_units;      /* many rows have negative sums, so constants are not smooth */
    bool some_mixed_units; /* a few do, which may also be a boundary's doing */
    double coupling;       /* the greatest sum of |a_ij| / a_ii over j != i */
    int coupling_exponent; /* the typical one of a row's sum of |a_ij| over j != i */
    double bottleneck; /* every set of rows, but a null part, hangs on by about this much or more */
    struct known_values values; /* their rows and columns are empty in A */
    struct null_space null_space;
    struct coordinates coordinates;
};

struct linear_operator {
    int n;         /* the length of its vectors, which on several ranks is that of a window */
    int64_t whole; /* its rows on all of those */
    const struct partition *partition;
    const struct window *window;
    struct properties known;
    const struct stored_matrix *entries; /* or NULL */
    const void *own;

    /* q = A p, in the type of p. The last step has p.q as its total. Here and in the next, the
     * vector that is multiplied must have its ghosts. */
    void (*add_product)(struct plan *plan, const struct linear_operator *a, struct array p,
                        void *q);
    /* r = b - A x, as accurately as can be. The last step has the totals of residual.h. */
    void (*add_true_residual)(struct plan *plan, const struct linear_operator *a,
                              struct residual_vectors vectors);
};

/* A step over its rows, with the totals of all ranks. */
static inline struct shape all_rows(const struct linear_operator *a, enum scalar type)
{
    return on_window(a->window, vector_shape(a->n, type));
}

static inline struct shape in_form(struct shape shape, int form)
{
    shape.form = form;
    return shape;
}

struct linear_operator operator_of(const struct stored_matrix *matrix);

/* Its steps work with this state, and use `spare` while a solve checks its x. */
struct cg_state;
struct linear_operator matrix_free_operator(struct stored_matrix *a, struct cg_state *state,
                                            double *spare);
