/* What follows a restart: another one, the next configuration, or the end, and why. In turn, the
 * configurations are M in float, if that was asked for; M in double; and, under auto, Jacobi. */
#pragma once

#include "cgsolve.h"
#include "kernels/cg/state.h"

/* What the host knows of the restart that has just been checked, beside the state. */
struct circumstances {
    int n;
    bool zero_row_sums;    /* so constants are in the null space */
    bool found_indefinite; /* at set-up */
    double start_norm;     /* of the true residual */
    bool in_f32;
    bool retraced;     /* it went over the start of the restart before */
    bool interrupted;  /* the monitor has asked to stop */
    bool has_fallback; /* there is another configuration to go on with */
};

struct verdict {
    enum {
        FINISH,
        RESTART,
        RETRACE,   /* repeat the last restart, but stop at its lowest residual */
        FALL_BACK, /* restart in the next configuration */
        START_OVER /* solve from the first x again, in the next configuration */
    } next;
    double goal; /* for the next restart's residual */
    cgsolve_reason reason;
    const char *explanation;
};

static inline double relative_residual(const struct cg_state *s)
{
    return s->b_norm > 0 ? s->best_norm / s->b_norm : 0;
}

struct verdict verdict_on(const struct cg_state *state, const struct circumstances *c);

/* The cgsolve_warning bits that the state of a finished solve calls for. */
uint32_t warnings_on(const struct cg_state *state, cgsolve_reason reason);
