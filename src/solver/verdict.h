/* What follows a round: another one, another method, or the end, and why. */
#ifndef SOLVER_VERDICT_H
#define SOLVER_VERDICT_H

#include "solver/stored.h"

/* What the host knows of the round that has just been checked, beside the state. */
struct round {
    const struct stored *a;
    double start_norm;
    bool single;
    bool retraced;         /* it went over the start of the round before */
    bool interrupted;      /* the monitor has asked to stop */
    bool can_change;       /* there is another method to go on with */
    bool found_indefinite; /* at set-up */
};

struct verdict {
    enum { FINISH, RESTART, RETRACE, CHANGE_METHOD, START_OVER } next;
    double goal; /* of the next round */
    cgsolve_reason reason;
    const char *explanation;
};

struct verdict verdict_on(const struct cg_state *state, const struct round *round);

#endif
