/* What the steps of a method are planned from. */
#ifndef SOLVER_PLANNER_H
#define SOLVER_PLANNER_H

#include "solver/solver.h"

struct planner {
    const struct method *method;
    const struct stored *a;
    const struct preconditioner *m;
    const struct workspace *work;
    struct cg_state *state;
};

/* The direction that is current after this many iterations. */
static inline double *direction(const struct planner *cg, int done)
{
    return cg->work->p[cg->method->fused || cg->method->in_pairs ? done % 2 : 0];
}

struct step descend(const struct planner *cg, int done);
void append_iterations(struct plan *plan, const struct planner *cg);

#endif
