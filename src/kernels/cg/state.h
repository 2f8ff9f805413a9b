/* The scalars of a solve, which live on the device.
 *
 * A solve is iterative refinement, as a series of restarts. Each runs CG from zero on the true
 * residual of the best x so far, adds the correction to x, and recomputes the residual. There are
 * three systems of units, all powers of two apart: the caller's; the solve's, in which A and b are
 * near 1; and the restart's, in which its first residual is.
 *
 * The caller's residual has three orthogonal pieces: that of the known rows, that in the null
 * space, and the rest. CG sees only the last. */
#pragma once

#include "kernels/matrix/residual.h"

/* Why a restart ended. */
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

/* What a check has found of one x, in the solve's units. */
struct quality {
    double energy; /* x.b */
    double largest_x;
    double jacobi_change; /* max |r_i / a_ii| */
    double floor;         /* about the least residual possible, as x is rounded to doubles */
    double noise;         /* how far the check's own rounding may have moved the residual */
    /* Of the residual's means on the null space: of those taken out, of all, and of those left. */
    double null_norm, means_norm, left_norm;
};

/* In mixed precision, at most this many directions wait to be added to x. */
enum { LARGEST_RING = 6 };

struct cg_state {
    /* The request. */
    struct scaled_vector given, b; /* in device memory. With known values, b is the lifted one. */
    double *x;
    double rtol, atol;
    int64_t max_iterations;
    double matrix_sign;
    int matrix_exponent;
    double reduction;      /* the most that a restart asks of the updated residual */
    double flatness;       /* curvatures further apart than this prove the matrix singular */
    double curvature_cap;  /* a greater curvature comes from bad scaling, and proves nothing */
    int64_t patience;      /* iterations allowed for halving the residual */
    double slowest_pace;   /* and for each halving on average, if this is not 0 */
    int64_t excuses;       /* negative curvatures that a restart may pass through */
    bool polishing;        /* x has converged, and only one that also does may take its place */
    bool always_positive;  /* M is, so an r.z that is not finite has merely overflowed */
    int ring_size;         /* in mixed precision, and otherwise 0 */
    struct log_entry *log; /* or NULL */

    /* Steps that watch one of these do nothing while it is set. */
    int stop, refused, skip_check, skip_accept, skip_known;

    /* The whole system, in units in which the given b is near 1. */
    int64_t first_bad_b, first_bad_guess, first_unsolvable;
    int given_exponent, b_exponent;
    struct power given_out, to_whole, from_whole; /* to the caller's; and from and to the solve's */
    double given_norm, allowed;                   /* the second is the caller's tolerance */
    double known_norm;                            /* of the known rows' residual */

    /* The solve, in its units. Its norms leave out the known rows and the null space. */
    struct power b_out, x_in, x_out; /* "in" takes a vector to these units, and "out" back */
    double b_norm, soft_b_norm;      /* the second with stiff rows scaled down to the others */
    double imbalance;                /* the norm of b's part in the null space */
    double own_allowed;              /* the caller's tolerance, as if there were no known rows */
    double own_tolerance;            /* the same, as if b were balanced too, and no row stiff */
    double tolerance;                /* that, or less where the pieces left out need the room */
    /* True residuals: of the first x, of the x that is kept, and of the last candidate. A restart
     * that was cut short has its candidate kept even if the residual grew. */
    double first_norm, best_norm, checked_norm;
    struct quality accepted, checked;
    double first_floor; /* the guess's */
    bool x_is_zero;     /* whatever its memory holds */
    bool amended;       /* steps after the true residual's own change it */
    int64_t iterations;

    /* The restart, in its units. */
    struct power r_in, r_out;
    double first_null_norm;   /* for the history, in the solve's units */
    double goal, lowest_norm; /* of the updated residual */
    int64_t directions, most_directions, excused;
    int64_t milestone; /* the direction at which the residual last halved, and its norm there */
    double milestone_norm;
    double alpha, older_alpha, beta, rz, pq;
    double length; /* p.Mp, where z = M^-1 r */
    double least_curvature, most_curvature;

    /* From what the caller's own code gives to the restart's units. The flags are watched too. */
    struct power q_in, z_in;
    int has_q_units, has_z_units;

    /* The restart, in mixed precision. */
    double carried; /* takes the last direction of the restart before to these units, or 0 */
    double norm, peak_norm; /* of the updated residual, */
    double gain;            /* and the factor by which it last fell */
    double fine_rz;         /* the finest level's part of r.z */
    bool foreseen;          /* its last iteration has left the residual to the check */
    bool spilled;           /* the candidate holds the steps that have left the ring */
    int slot;               /* for the next direction */
    float float_alpha, float_beta;
    float steps[LARGEST_RING]; /* the alpha of each direction that waits, or 0 */
};
