/* The kernels for known values. CG never sees their rows and columns: it solves the rest, with
 * their terms moved to the right-hand side. That is the lifted b. */
#pragma once

#include "kernels/matrix/residual.h"
#include "kernels/runtime/step.h"

/* The entries off the diagonal that lie in a known row or column, as CSR. */
struct border {
    const int64_t *starts; /* NULL if there are none */
    const int *columns;
    const double *values;
};

#define FOR_BORDER(at, border, i)                                      \
    for (int64_t at = (border).starts ? (border).starts[i] : 0,        \
                 end = (border).starts ? (border).starts[(i) + 1] : 0; \
         at < end; at++)

/* In the caller's units. */
struct known_values {
    const double *pivots; /* the diagonal of the known rows, and 0 in the others; NULL if none */
    struct border border;
};

ROW bool is_known(const double *pivots, int i)
{
    return pivots && pivots[i] != 0;
}

/* What changes from solve to solve lies in device memory, as in struct residual_vectors. */
struct lifting {
    struct known_values known;
    const struct scaled_vector *given, *lifted;
    double *const *x;          /* the caller's */
    const double *candidate;   /* an x in the solve's units, or NULL for 0, */
    const struct power *x_out; /* and the way from those to the caller's */
    double *swept, *known_x; /* what the known rows give beside it, after one sweep and after two */
    double *r;
};

/* The totals of LIFT. */
enum { GIVEN_SQUARES, LIFTED_LARGEST, LIFTED_OVERFLOWS };

// clang-format off
#define KNOWN_KERNELS(KERNEL)                                                                      \
    KERNEL(SWEEP_KNOWN,    sweep_known_row,    lifting, ONE_FORM, 0)                               \
    KERNEL(SOLVE_KNOWN,    solve_known_row,    lifting, ONE_FORM, 0)                               \
    KERNEL(LIFT,           lift_row,           lifting, ONE_FORM,                                  \
           PURE | SUMS(GIVEN_SQUARES) | MAXIMA(LIFTED_LARGEST, LIFTED_OVERFLOWS))                  \
    KERNEL(ADD_BORDER,     add_border_row,     lifting, ONE_FORM,                                  \
           PURE | SUMS(SQUARES, MAGNIFIED_SQUARES))                                                \
    KERNEL(SWEEP_PLACED,   sweep_placed_row,   lifting, ONE_FORM, 0)                               \
    KERNEL(PLACE_KNOWN,    place_known_row,    lifting, ONE_FORM, PURE)                            \
    KERNEL(KNOWN_RESIDUAL, known_residual_row, lifting, ONE_FORM,                                  \
           PURE | SUMS(SQUARES, MAGNIFIED_SQUARES))
// clang-format on

KNOWN_KERNELS(DECLARE_F64)
