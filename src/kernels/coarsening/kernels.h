/* The kernels that set structured multigrid up. Only those that read the matrix are in double. */
#pragma once

#include "kernels/multigrid/stencil.h"
#include "kernels/ranks/numbering.h"

/* What FIT_GRID marks, after the DIRECTIONS that it saw. */
enum { FIT_WRAPS = DIRECTIONS, FIT_FAILED = FIT_WRAPS + AXES, FIT_MARKS };

struct fitting {
    struct matrix a;
    struct grid grid;
    int rows; /* fewer than all are a scattered sample */
    uint8_t *marks;
    struct numbering numbers; /* on several ranks, where the grid is the whole one */
};

struct finest {
    struct matrix a;
    struct stencil stencil;
    float *couplings, *row_sums; /* beside a narrow stencil, the same entries in float */
    struct power scale;
    /* For each link behind and ahead: the axes that it steps up and down, as bits; and by those
     * whose ends it crosses, how far its entry lies from the row's diagonal one, or 0 for none. */
    uint8_t up[2][MOST_UNROLLED], down[2][MOST_UNROLLED];
    int64_t entry[2][MOST_UNROLLED][1 << AXES];
};

/* The totals of LOAD_FINEST. */
enum {
    LOADED_NONZEROS,
    SOME_UNCOUPLED,
    SOME_SIGN_WRONG, /* a positive entry off the diagonal, or a clearly negative row sum */
    SOME_UNEVEN,     /* a point's two couplings along one axis are far apart */
    SOME_INNER_SUM   /* a row sum away from the walls */
};

struct surveying {
    struct stencil a;
    int rows; /* fewer than all are a scattered sample */

    /* On several ranks, each leaves the terms of its own points, one total after another. */
    struct numbering own;
    int64_t whole;
    double *terms;
};

/* The totals of COMPARE_PLANES and of SURVEY_LEVEL. */
enum { SOME_DIFFERENCE };
enum { X_STRENGTH, Y_STRENGTH, Z_STRENGTH, LEVEL_COUPLED };
enum { X_FAINT = LEVEL_COUPLED + 1, Y_FAINT, Z_FAINT }; /* points with such an axis */

/* Semicoarsening halves one axis, and keeps its even points. `weights` has a pair for each coarse
 * point: what the odd point after it takes of it, and of the next. */
struct semicoarsening {
    struct stencil fine, coarse;
    int axis;
    void *weights;
    /* No smoother runs between two axes of one level. So a point that the first has left without
     * couplings is not solved, its defect reaches the coarse level, and so must its diagonal. */
    bool keeps_lone;
    float positive_share, negative_share; /* what is kept of an entry before it is rounded */
};

/* In semicoarsening's forms, a count stands for the usual directions, halved along this axis. */
enum { AXIS_SHIFT = 12 };
#define ALONG(axis) ((axis) << AXIS_SHIFT)
#define AXIS_IN(form) ((form)&ALONG(Z_AXIS) ? Z_AXIS : (form)&ALONG(Y_AXIS) ? Y_AXIS : X_AXIS)

// clang-format off
#define LOADING_FORMS(F)      STENCIL_FORMS(F) F(SLICED) F(SLICED | NARROW)
#define WIDE_STENCILS(F)      F(ANY) F(2) F(3) F(4) F(13)
#define SURVEY_FORMS(F)       COUNTS(F, NARROW) F(ANY)
#define EACH_AXIS(F, flags)   F(ALONG(X_AXIS) | flags) F(ALONG(Y_AXIS) | flags) F(ALONG(Z_AXIS) | flags)
#define HALVINGS(F, flags)    EACH_AXIS(F, flags) EACH_AXIS(F, 13 | flags)                         \
                              F(2 | ALONG(Z_AXIS) | flags) F(3 | ALONG(Z_AXIS) | flags)            \
                              F(4 | ALONG(X_AXIS) | flags) F(4 | ALONG(Z_AXIS) | flags)            \
                              F(7 | ALONG(Y_AXIS) | flags) F(7 | ALONG(Z_AXIS) | flags)
#define GALERKIN_FORMS(F)     HALVINGS(F, 0) HALVINGS(F, NARROW)
#define WEIGHT_FORMS(F)       GALERKIN_FORMS(F) F(2 | ALONG(X_AXIS) | NARROW)                      \
                              F(3 | ALONG(X_AXIS) | NARROW) F(3 | ALONG(Y_AXIS) | NARROW)
#define LUMPED_FORMS(F)       EACH_AXIS(F, NARROW) EACH_AXIS(F, 3 | NARROW)                        \
                              F(2 | ALONG(X_AXIS) | NARROW) F(2 | ALONG(Z_AXIS) | NARROW)

#define FITTING_KERNELS(KERNEL)                                                                    \
    KERNEL(FIT_GRID,     fit_grid_row,     fitting,   ANY_STORAGE,   0)

#define LOADING_KERNELS_IN_RUNS(KERNEL)                                                            \
    KERNEL(LOAD_FINEST,  load_finest_row,  finest,    LOADING_FORMS,                               \
           IN_RUNS | SUMS(LOADED_NONZEROS) |                                                       \
           MAXIMA(SOME_UNCOUPLED, SOME_SIGN_WRONG, SOME_UNEVEN, SOME_INNER_SUM))

#define SURVEY_KERNELS(KERNEL)                                                                     \
    KERNEL(SURVEY_LEVEL, survey_level_row, surveying, SURVEY_FORMS,                                \
           PURE | SUMS(X_STRENGTH, Y_STRENGTH, Z_STRENGTH, LEVEL_COUPLED) |                        \
           SUMS(X_FAINT, Y_FAINT, Z_FAINT))                                                        \
    KERNEL(SURVEY_OWN_POINTS, survey_own_row, surveying, SURVEY_FORMS, 0)                          \
    KERNEL(COMPARE_PLANES, compare_planes_row, surveying, WIDE_STENCILS, PURE | MAXIMA(SOME_DIFFERENCE))

#define COARSENING_KERNELS_IN_RUNS(KERNEL)                                                         \
    KERNEL(SCALE_LEVEL,           scale_level_row, surveying,      STENCIL_FORMS,  IN_RUNS)        \
    KERNEL(INTERPOLATION_WEIGHTS, weights_row,     semicoarsening, WEIGHT_FORMS,   IN_RUNS)        \
    KERNEL(GALERKIN_PRODUCT,      galerkin_row,    semicoarsening, GALERKIN_FORMS, IN_RUNS)        \
    KERNEL(LUMPED_PRODUCT,        lumped_row,      semicoarsening, LUMPED_FORMS,   IN_RUNS)
// clang-format on

FITTING_KERNELS(DECLARE_F64)
LOADING_KERNELS_IN_RUNS(DECLARE_F64)
SURVEY_KERNELS(DECLARE_F32)
COARSENING_KERNELS_IN_RUNS(DECLARE_F32)
