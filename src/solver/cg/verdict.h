/* What follows a restart: another one, the next configuration, or the end, and why. In turn, the
 * configurations are M in float, if that was asked for; M in double; and, under auto, the same
 * with Jacobi. */
#pragma once

#include "cgsolve.h"
#include "kernels/cg/tolerance.h"

/* What the host knows of the restart that has just been checked, beside the state. */
struct circumstances {
    int64_t n;
    bool m_matrix;         /* so no breakdown is the matrix's fault */
    bool found_indefinite; /* at set-up */
    double leak;           /* as in struct null_space */
    double start_norm;     /* of the true residual */
    bool matrix_free;
    bool in_f32;
    bool retraced;     /* it went over the start of the restart before */
    bool interrupted;  /* the monitor has asked to stop */
    bool has_fallback; /* there is another configuration to go on with */
    bool kept;         /* M was made for an earlier matrix, and can be made again */
    bool may_widen;    /* M is stored narrowly, and can be made wider */
    bool has_successor;
    bool may_start_over; /* Jacobi has so far only gone on from what M reached */
    bool may_centre, may_balance;
};

struct verdict {
    enum {
        FINISH,
        RESTART,
        RETRACE,   /* repeat the last restart, but stop at its lowest residual */
        CENTRE_X,  /* move x along the null space, to lower its rounding */
        BALANCE_X, /* move it to take the means out of the residual */
        REBUILD,   /* restart with a fresh M */
        WIDEN,     /* restart with M stored in more bits */
        SUCCEED,   /* restart with auto's next choice */
        FALL_BACK, /* restart in the next configuration */
        START_OVER /* solve from the first x again, in the next configuration */
    } next;
    double goal; /* for the next restart's residual */
    cgsolve_reason reason;
    const char *explanation;
    bool unbalanced; /* b's part in the null space is the reason */
};

static inline double relative_residual(const struct cg_state *s)
{
    return s->given_norm > 0 ? best_whole_norm(s) / s->given_norm : 0;
}

struct verdict verdict_on(const struct cg_state *state, const struct circumstances *c);
extern const struct verdict converged_verdict, floor_verdict, overflow_verdict;

/* The error in an entry of a converged x that is no cause for doubt. */
double expected_error(const struct cg_state *state);
