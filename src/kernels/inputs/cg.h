/* The scalars of a solve, which live on the device, and the inputs of CG's kernels.
 *
 * A solve is a series of rounds. Each runs CG from zero on the true residual of the best x so
 * far, adds the correction to x, and recomputes the residual. There are three systems of units,
 * all powers of two apart: the user's; the solve's, in which A and b are near 1; and the round's,
 * in which its first residual is. */
#ifndef KERNELS_INPUTS_CG_H
#define KERNELS_INPUTS_CG_H

#include "kernels/inputs/matrix.h"

/* Why a round ended. */
enum stop {
    RUNNING,
    NOT_STARTED, /* the input was refused, or passes as it is */
    PASSED,      /* the updated residual met the goal */
    OUT_OF_ITERATIONS,
    HALTED,
    INDEFINITE, /* p.Ap < 0 */
    SINGULAR,   /* p.Ap = 0, to rounding */
    BROKE_DOWN, /* r.z <= 0 */
    NO_HEADWAY,
    OVERFLOWED
};

/* One iteration, in the solve's units. */
struct log_entry {
    double residual_norm;
    double alpha, beta;
    double error_drop; /* of the squared error in the energy norm */
};

/* The log is a ring, which the host drains after each batch of at most this many iterations. */
enum { LOG_LENGTH = 1024 };

struct cg_state {
    /* The request. */
    const double *b; /* these two are in device memory, and in the user's units */
    double *x;
    double rtol, atol;
    int64_t max_iterations;
    double matrix_sign;
    int matrix_exponent;
    double reduction;      /* the most that a round asks of the updated residual */
    double flatness;       /* curvatures further apart than this prove the matrix singular */
    double curvature_cap;  /* a greater curvature comes from bad scaling, and proves nothing */
    int64_t patience;      /* iterations allowed for halving the residual */
    struct log_entry *log; /* or NULL */

    /* Steps that watch one of these do nothing while it is set. */
    int stop, refused, skip_check, skip_keep;

    /* The solve, in its units. */
    int first_bad_b, first_bad_guess, first_unsolvable;
    struct power b_in, b_out, x_in, x_out;
    double b_norm, soft_b_norm, b_sum, tolerance;
    double first_norm, best_norm, checked_norm;
    struct quality {
        double energy;    /* x.b */
        double roughness; /* max |r_i / a_ii| / max |x_i| */
        double floor;     /* about the residual that rounding x leaves */
    } kept;
    int64_t iterations;

    /* The round, in its units. */
    struct power r_in, r_out;
    double goal, lowest_norm, milestone_norm;
    int64_t directions, milestone;
    double alpha, older_alpha, beta, rz;
    double length; /* p.Mp, where z = M^-1 r */
    double least_curvature, most_curvature;
};

/* What is decided from a step's totals, by one thread, before the next step. */
enum decision {
    NOTHING,
    CHOOSE_UNITS,
    MEASURE_RHS,
    START_FROM_ZERO,
    START_FROM_GUESS,
    TEST,
    CHOOSE_BETA,
    TEST_AND_CHOOSE_BETA,
    CHOOSE_ALPHA,
    JUDGE
};

/* The vectors of a round. Its x is the correction. */
struct iteration {
    struct matrix a;
    const struct cg_state *state;
    const void *r, *z, *p, *q, *x;
    const void *older_p; /* the direction before p */
};

/* The vectors around the rounds. */
struct system {
    struct matrix a;
    const struct cg_state *state;
    const double *candidate, *residual;
    bool guess;
    bool has_empty_rows;
    double stiff; /* diagonal entries from here up are stiff; 0 if there are none */

    /* What the round left, as floats if `single`. */
    bool single, in_pairs; /* x took its steps two at a time */
    const void *correction, *p[2];
};

/* The totals of SURVEY_RHS and of RESIDUAL. */
enum { RHS_LARGEST, RHS_FIRST_NOT_FINITE, RHS_FIRST_BAD_GUESS, RHS_FIRST_UNSOLVABLE };
enum { SQUARES, MAGNIFIED_SQUARES, ENERGY, TERM_SQUARES, LARGEST_CHANGE, LARGEST_X };

/* Entries below TINY are also squared after magnifying, lest a residual underflow to zero. */
#define TINY 0x1p-300
#define MAGNIFICATION 0x1p600

#endif
