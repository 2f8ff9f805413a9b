/* Structured multigrid's levels, all in float, and its kernels. */
#pragma once

#include "kernels/matrix/matrix.h"
#include "kernels/multigrid/chebyshev.h"

/* A direction in the 3 x 3 x 3 box is CENTRE + dx + 3 dy + 9 dz. Those above CENTRE are forward. */
enum { AXES = 3, CENTRE = 13, DIRECTIONS = 27 };

CONSTANT int direction_unit(int axis)
{
    return axis == 0 ? 1 : axis == 1 ? 3 : 9;
}

CONSTANT int direction_step(int direction, int axis)
{
    return direction / direction_unit(axis) % 3 - 1;
}

/* x varies fastest. Kernels take every axis to wrap round; where one does not, the couplings and
 * weights across its ends are zero. */
struct grid {
    int side[AXES];
    bool periodic[AXES];
};

/* (Ax)_i = row_sums_i x_i + sum of c_ij (x_i - x_j). Keeping row sums instead of the diagonal
 * keeps a singular matrix exactly singular in float. A point with no couplings is solved where it
 * is, and takes no part in coarser levels. */
struct stencil {
    struct shape shape; /* of a step over all its points */
    struct grid grid;
    int n;
    int count; /* of forward directions; a backward coupling is the neighbour's forward one */
    int offset[MOST_UNROLLED];
    int8_t step[MOST_UNROLLED][AXES];
    int8_t slot[MOST_UNROLLED + 1]; /* of direction CENTRE + k, or -1 */
    int64_t pitch;
    float *couplings; /* c = -A(i, j) for slot k is couplings[k * pitch + i] */
    float *row_sums;
};

/* What FIT_GRID marks, after the DIRECTIONS that it saw. */
enum { FIT_WRAPS = DIRECTIONS, FIT_FAILED = FIT_WRAPS + AXES, FIT_MARKS };

struct finest {
    struct matrix a;
    struct stencil stencil;
    uint8_t *marks;
    struct power scale;
};

struct smoothing {
    struct stencil a;
    const float *b, *x;
    float *to;
    const float *scale; /* 1 / (d + sum |c|), negated at points with no couplings */
    float weight;
};

/* The totals of LAST_SWEEP and SURVEY_LEVEL. */
enum { B_DOT_X };
enum { X_STRENGTH, Y_STRENGTH, Z_STRENGTH, LEVEL_COUPLED };
enum { X_FAINT = LEVEL_COUPLED + 1, Y_FAINT, Z_FAINT }; /* points with such an axis */

/* Semicoarsening halves one axis, and keeps its even points. The odd point after coarse point I
 * takes below[I] of that point and above[I] of the next. */
struct weights {
    float *below, *above;
};

struct semicoarsening {
    struct stencil fine, coarse;
    int axis;
    /* No smoother runs between two axes of one level. So a point that the first has left without
     * couplings is not solved, its defect reaches the coarse level, and so must its diagonal. */
    bool keeps_lone;
    struct weights weights;
    /* At fine points: A(i, i), which then gives way to A(P1); and 1 less the sum of the weights. */
    float *diagonal, *deficit;
};

/* Semicoarsening of each of `axes`, which has a bit for each, in the order x, y, z. */
struct transfer {
    int axes;
    int fine[AXES], coarse[AXES];
    struct weights weights[AXES];
    const float *from;
    float *to;
};

/* A stencil's count of forward directions; and sets of axes, as bits. */
#define STENCIL_FORMS(F) F(ANY) F(2) F(3) F(4) F(7) F(13) F(WRAPPED)
#define AXES_FORMS(F) F(ANY) F(3) F(4) F(7)
#define AXIS_FORMS(F) F(ANY) F(1) F(2) F(4)

// clang-format off
/* These two read the matrix, which is in double. */
#define FINEST_KERNELS(KERNEL)                                                                     \
    KERNEL(FIT_GRID,     fit_grid_row,     finest,    STORED_FORMS,  0)                            \
    KERNEL(LOAD_FINEST,  load_finest_row,  finest,    STORED_FORMS,  0)

/* On small levels, a GPU runs a series of these as one kernel. */
#define CYCLE_KERNELS(KERNEL)                                                                      \
    KERNEL(PRESMOOTH,    presmooth_row,    smoothing, STENCIL_FORMS, PURE)                         \
    KERNEL(SWEEP,        sweep_row,        smoothing, STENCIL_FORMS, PURE)                         \
    KERNEL(DEFECT,       defect_row,       smoothing, STENCIL_FORMS, PURE)                         \
    KERNEL(RESTRICT,     restrict_row,     transfer,  AXES_FORMS,    0)                            \
    KERNEL(PROLONG,      prolong_row,      transfer,  AXES_FORMS,    0)

#define LEVEL_KERNELS(KERNEL)                                                                      \
    CYCLE_KERNELS(KERNEL)                                                                          \
    KERNEL(LAST_SWEEP,   last_sweep_row,   smoothing, STENCIL_FORMS, PURE | SUMS(B_DOT_X))         \
    KERNEL(SURVEY_LEVEL, survey_level_row, smoothing, STENCIL_FORMS,                               \
           PURE | SUMS(X_STRENGTH, Y_STRENGTH, Z_STRENGTH, LEVEL_COUPLED) |                        \
           SUMS(X_FAINT, Y_FAINT, Z_FAINT))                                                        \
    KERNEL(INTERPOLATION_WEIGHTS, weights_row, semicoarsening, STENCIL_FORMS, 0)                   \
    KERNEL(PROLONGED_ROW_SUMS, prolonged_sums_row, semicoarsening, STENCIL_FORMS, PURE)            \
    KERNEL(GALERKIN_PRODUCT,     galerkin_row, semicoarsening, AXIS_FORMS,    0)
// clang-format on

FINEST_KERNELS(DECLARE_F64)
LEVEL_KERNELS(DECLARE_F32)
