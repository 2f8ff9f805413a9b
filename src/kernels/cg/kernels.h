/* The kernels of conjugate gradients, and the scalar updates between them. */
#pragma once

#include "kernels/cg/lines.h"
#include "kernels/cg/state.h"
#include "kernels/known/kernels.h"
#include "kernels/parts/kernels.h"

/* What is done with a step's totals before the next step. scalars.h has the code. */
enum cg_update {
    CHOOSE_UNITS,
    MEASURE_LIFTED,
    MEASURE_RHS,
    MEASURE_PROJECTED,
    START_FROM_ZERO,
    START_FROM_PROJECTED,
    START_FROM_GUESS,
    CHOOSE_Z_UNITS,
    CHOOSE_Q_UNITS,
    CHOOSE_BETA,
    CHOOSE_FLEXIBLE_BETA,
    CHOOSE_ALPHA,
    TEST,
    TEST_AND_BETA_FROM_RR, /* where z is r */
    TEST_AND_BETA_FROM_RZ,
    TEST_ON_DESCENT, /* these three are for mixed precision */
    BETA_FROM_COARSE,
    ALPHA_AND_FORECAST,
    NOTE_QUALITY,
    NOTE_MEANS,
    NOTE_KNOWN_NORM,
    CHECK_RESIDUAL
};

EXTERN const struct updater cg_updater;
EXTERN int launch_cg_update(const struct launch *launch, const struct tile_sums *sums);

/* The inputs of an iteration's kernels. The x of a restart is its correction. */
struct direction_update {
    struct matrix a;
    const struct cg_state *state;
    const void *z, *p;
    void *next_p; /* may be p; if not, it holds the direction before p until it is written */
    void *x, *q;
};

struct residual_update {
    struct matrix a;
    const struct cg_state *state;
    const void *p, *q;
    void *r;
    void *z; /* for Jacobi's z, or for a copy of r */
};

/* The last directions of an iteration in mixed precision. */
struct ring {
    float *first;
    int64_t pitch;
    int size;
    struct lines lines;
};

/* Each has room for doubles. Fused passes may use both of p by turns, and leave x behind. */
struct cg_vectors {
    void *r, *p[2], *q, *x;
    enum scalar type;
    bool alternates_p;
    int lag;
    struct ring ring; /* which, if it has a size, stands for p and x */
};
enum { X_CURRENT, X_ONE_LATE, X_IN_PAIRS };

/* The inputs of the kernels around the iterations. */
struct restart {
    const struct cg_state *state;
    struct cg_vectors v;
    double *candidate, *residual; /* an x in the solve's units, and its true residual */
    bool guess;
    const double *diagonal; /* of A; read only for the next three */
    bool has_empty_rows;
    double stiff, typical; /* diagonal entries from the first up are stiff, unless it is 0 */
    const double *pivots;  /* of the known rows, in which a candidate is 0 */
    struct parts parts;    /* of the null space, */
    const double *means;   /* and the correction's means on them */
};

/* The totals of the iteration's kernels, of SURVEY_RHS and of START. */
enum { P_DOT_Q };
enum { R_DOT_R, R_DOT_Z };
enum { RHS_LARGEST, RHS_FIRST_NOT_FINITE, RHS_FIRST_BAD_GUESS, RHS_FIRST_UNSOLVABLE };
enum { B_SQUARES, SOFT_B_SQUARES };
enum { P_DOT_DP }; /* of WEIGH_DIRECTION, with the diagonal D */

/* Flags of the forms: what a pass does besides its own job. z may have a type of its own. */
enum { X_STEP = OWN_FLAG, X_TWO_STEPS = OWN_FLAG << 1 };
enum { RECOMPUTES_Q = OWN_FLAG << 2, COPIES_R = OWN_FLAG << 3 };
/* And of the kernels around the iterations. FROM_B: x is 0, so b itself stands for the residual. */
enum { IN_RING = OWN_FLAG, PADDED = OWN_FLAG << 1, FROM_B = OWN_FLAG << 2 };
/* No row is known, stiff or empty. Looking for those takes branches, which keep loads apart. */
enum { ORDINARY = OWN_FLAG << 3 };
#define Z_IS(type) TYPED(0, type)
#define Z_TYPE(form) TYPE_IN(form, 0)

// clang-format off
#define SHORT_ROWS(F, flags)  GENERAL_FORMS(F, flags) SHORT_BANDS(F, flags) SHORT_TABLES(F, flags)
#define EITHER_Q(F, flags)    F(flags) F(RECOMPUTES_Q | flags) SHORT_TABLES(F, RECOMPUTES_Q | flags)

#define DIRECTION_FORMS(F)                                                                         \
    F(Z_IS(REAL)) F(Z_IS(REAL) | X_STEP) F(Z_IS(REAL) | X_TWO_STEPS)                               \
    IF_F64(F(Z_IS(F32)) F(Z_IS(F32) | X_STEP))
#define TWO_PASS_FORMS(F)                                                                          \
    SHORT_ROWS(F, Z_IS(REAL)) SHORT_ROWS(F, Z_IS(REAL) | X_STEP)                                   \
    SHORT_ROWS(F, Z_IS(REAL) | X_TWO_STEPS) IF_F64(SHORT_ROWS(F, Z_IS(F32) | X_STEP))
#define JACOBI_FORMS(F)    EITHER_Q(F, 0)
#define RESIDUAL_FORMS(F)  EITHER_Q(F, 0) EITHER_Q(F, COPIES_R | Z_IS(F32))

#define OPENING_FORMS(F)   F(ANY) F(FROM_B)
#define SURVEYING_FORMS(F) F(ANY) F(FROM_B | ORDINARY)
#define STARTING_FORMS(F)  SURVEYING_FORMS(F) F(FROM_B)
#define PADDING_FORMS(F)   OPENING_FORMS(F) F(PADDED) F(PADDED | FROM_B)
#define RING_FORMS(F)      F(ANY) F(IN_RING) F(IN_RING | PADDED)
#define CANDIDATE_FORMS(F) RING_FORMS(F) F(IN_RING | ORDINARY) F(IN_RING | PADDED | ORDINARY)

#define ITERATION_KERNELS(KERNEL)                                                                  \
    KERNEL(BEGIN_RESTART,    begin_restart_row,    restart,          OPENING_FORMS,   PURE)        \
    KERNEL(JACOBI,           jacobi_row,           residual_update,  ONE_FORM,        PURE)        \
    KERNEL(UPDATE_DIRECTION, update_direction_row, direction_update, DIRECTION_FORMS, PURE)        \
    KERNEL(UPDATE_SOLUTION,  update_solution_row,  direction_update, ONE_FORM,        PURE)        \
    KERNEL(UPDATE_RESIDUAL,  update_residual_row,  residual_update,  RESIDUAL_FORMS,               \
           PURE | SUMS(R_DOT_R))                                                                   \
    KERNEL(DIRECTION_AND_PRODUCT, direction_and_product_row, direction_update, TWO_PASS_FORMS,     \
           PURE | SUMS(P_DOT_Q))                                                                   \
    KERNEL(RESIDUAL_AND_JACOBI,   residual_and_jacobi_row,   residual_update,  JACOBI_FORMS,       \
           PURE | SUMS(R_DOT_R, R_DOT_Z))

#define RESTART_KERNELS(KERNEL)                                                                    \
    KERNEL(SURVEY_RHS,     survey_rhs_row,     restart, SURVEYING_FORMS,                           \
           PURE | MAXIMA(RHS_LARGEST) |                                                            \
           FLAGS(RHS_FIRST_NOT_FINITE, RHS_FIRST_BAD_GUESS, RHS_FIRST_UNSOLVABLE))                 \
    KERNEL(START,          start_row,          restart, STARTING_FORMS,                            \
           PURE | SUMS(B_SQUARES, SOFT_B_SQUARES))                                                 \
    KERNEL(BEGIN_MIXED,    begin_mixed_row,    restart, PADDING_FORMS, PURE)                       \
    KERNEL(FORM_CANDIDATE, form_candidate_row, restart, CANDIDATE_FORMS, PURE)                     \
    KERNEL(FORM_CORRECTION, form_correction_row, restart, RING_FORMS, PURE)                        \
    KERNEL(ADD_CORRECTION, add_correction_row, restart, ONE_FORM, PURE)                            \
    KERNEL(WEIGH_DIRECTION, weigh_direction_row, restart, ONE_FORM, PURE | SUMS(P_DOT_DP))         \
    KERNEL(ACCEPT,         accept_row,         restart, ONE_FORM, PURE)
// clang-format on

ITERATION_KERNELS(DECLARE_BOTH)
RESTART_KERNELS(DECLARE_F64)
