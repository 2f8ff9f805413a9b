/* The passes between a solve and the caller's own code, which works in the caller's units. */
#pragma once

#include "kernels/cg/state.h"
#include "kernels/known/kernels.h"

/* What a callback was given, and what it gave. */
struct exchange {
    const struct cg_state *state;
    const double *in;
    double *out;
    const double *q;      /* CG's last product */
    const double *pivots; /* of the known rows, or NULL */
};

/* Our preconditioner alone. `from` is scaled into `to`; in the known rows, r gives z outright. */
struct conversion {
    struct array from, to;
    struct power scale;
    const double *pivots, *r;
};

/* The totals of SURVEY_OUTPUT, of TAKE_Z and of SURVEY_INPUT. */
enum { IN_DOT_OUT, LARGEST_OUT };
enum { NEW_RZ, Q_DOT_Z };
enum { LARGEST_IN, FIRST_BAD_IN };

// clang-format off
#define CALLERS_KERNELS(KERNEL)                                                                    \
    KERNEL(GIVE_R,        give_r_row,        exchange, ONE_FORM, PURE)                             \
    KERNEL(GIVE_X,        give_x_row,        exchange, ONE_FORM, PURE)                             \
    KERNEL(SURVEY_OUTPUT, survey_output_row, exchange, ONE_FORM,                                   \
           PURE | SUMS(IN_DOT_OUT) | MAXIMA(LARGEST_OUT))                                          \
    KERNEL(TAKE_Z,        take_z_row,        exchange, ONE_FORM, PURE | SUMS(NEW_RZ, Q_DOT_Z))     \
    KERNEL(TAKE_Q,        take_q_row,        exchange, ONE_FORM, PURE | SUMS(IN_DOT_OUT))          \
    KERNEL(TAKE_RESIDUAL, take_residual_row, exchange, ONE_FORM,                                   \
           PURE | SUMS(SQUARES, MAGNIFIED_SQUARES, ENERGY, TERM_SQUARES) |                         \
           MAXIMA(NOISE, LARGEST_CHANGE, LARGEST_X))                                               \
    KERNEL(SURVEY_INPUT,  survey_input_row,  conversion, ONE_FORM,                                 \
           PURE | MAXIMA(LARGEST_IN) | FLAGS(FIRST_BAD_IN))                                        \
    KERNEL(CONVERT,       convert_row,       conversion, ONE_FORM, 0)
// clang-format on

CALLERS_KERNELS(DECLARE_F64)
