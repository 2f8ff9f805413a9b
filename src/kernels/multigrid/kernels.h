/* The kernels of structured multigrid's cycle. Their arithmetic is in float. */
#pragma once

#include "kernels/multigrid/chebyshev.h"
#include "kernels/multigrid/stencil.h"

struct smoothing {
    struct stencil a;
    int columns;
    const float *b, *x;
    float *to;
    float weight;
    const float *beta, *old_p; /* for TURN */
};

/* The total of LAST_SWEEP and of MULTIPLY_STENCIL. */
enum { STENCIL_DOT };

/* Semicoarsening of each of `axes`, which has a bit for each, in the order z, y, x. */
struct transfer {
    int axes, columns;
    struct grid fine, coarse;
    const void *weights[AXES];
    const float *from, *x; /* the second is what a prolongation adds to */
    float *to;
};

/* On the way down, the finest level sums r.r and x.(r + defect). A leaf of those sums is a chain in
 * float over one quad, through this many planes. Leaves are the terms of the usual tree. */
enum { LEAF_PLANES = 8 };
struct leaves {
    struct grid grid; /* of the leaves */
    int planes;       /* of the level */
    const float *r, *x, *defect;
    float *squares, *products;
};

/* The totals of FOLD_LEAVES. */
enum { LEAF_SQUARES, LEAF_PRODUCTS };

/* to = r - alpha q */
struct descent {
    const float *alpha, *r, *q;
    float *to;
};

struct dense {
    int n, columns; /* the second is n, padded to a multiple of WARP */
    float *matrix;
    const float *b;
    float *x;
};

// clang-format off
#define WIDE_FORMS(F)         COUNTS(F, 0)
#define NARROW_FORMS(F)       COUNTS(F, NARROW)
#define SMOOTHING_FORMS(F)    STENCIL_FORMS(F) F(NARROW | COLUMNS) F(2 | NARROW | COLUMNS)         \
                              F(4 | NARROW | COLUMNS) F(13 | NARROW | COLUMNS)
#define LEAF_FORMS(F)         F(ANY) F(LEAF_PLANES)

/* A transfer's count is its set of axes. */
#define AXES_SETS(F, flags)   F(flags) F(4 | flags) F(5 | flags) F(7 | flags)
#define LEVEL_TRANSFERS(F)    AXES_SETS(F, 0) AXES_SETS(F, NARROW)
#define TRANSFER_FORMS(F)     LEVEL_TRANSFERS(F) AXES_SETS(F, NARROW | COLUMNS)

/* On small levels, a GPU runs a series of these as one kernel. */
#define CYCLE_KERNELS(KERNEL)                                                                      \
    KERNEL(PRESMOOTH,    presmooth_row,    smoothing, SMOOTHING_FORMS, IN_RUNS | PURE)             \
    KERNEL(SWEEP,        sweep_row,        smoothing, SMOOTHING_FORMS, IN_RUNS | PURE)             \
    KERNEL(DEFECT,       defect_row,       smoothing, SMOOTHING_FORMS, IN_RUNS | PURE)             \
    KERNEL(RESTRICT,     restrict_row,     transfer,  TRANSFER_FORMS,  IN_RUNS)                    \
    KERNEL(PROLONG,      prolong_row,      transfer,  TRANSFER_FORMS,  IN_RUNS)

#define LEVEL_KERNELS_IN_RUNS(KERNEL)                                                              \
    CYCLE_KERNELS(KERNEL)                                                                          \
    KERNEL(LAST_SWEEP,   last_sweep_row,   smoothing, WIDE_FORMS,                                  \
           IN_RUNS | PURE | SUMS(STENCIL_DOT))                                                     \
    KERNEL(TURN,         turn_row,         smoothing, NARROW_FORMS,    IN_RUNS | PURE)             \
    KERNEL(MULTIPLY_STENCIL, multiply_row, smoothing, WIDE_FORMS,                                  \
           IN_RUNS | PURE | SUMS(STENCIL_DOT))                                                     \
    KERNEL(SUM_LEAVES,   sum_leaf_row,     leaves,    LEAF_FORMS,      IN_RUNS)                    \
    KERNEL(CHANGE_LINES, change_line_row,  transfer,  ONE_FORM,        IN_RUNS)

#define LEVEL_KERNELS(KERNEL)                                                                      \
    KERNEL(DESCEND,      descend_row,      descent,   ONE_FORM,        PURE)                       \
    KERNEL(FOLD_LEAVES,  fold_leaf_row,    leaves,    ONE_FORM,                                    \
           PURE | SUMS(LEAF_SQUARES, LEAF_PRODUCTS))                                               \
    KERNEL(IDENTITY_MATRIX, identity_row,  dense,     ONE_FORM,        PURE)                       \
    KERNEL(DENSE_PRODUCT, dense_product_row, dense,   WARP_FORM,       TEAMS)
// clang-format on

LEVEL_KERNELS_IN_RUNS(DECLARE_F32)
LEVEL_KERNELS(DECLARE_F32)
