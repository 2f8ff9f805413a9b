/* A preconditioner is a set-up, and steps that CG puts into its plan without knowing them. */
#ifndef SOLVER_PRECONDITIONER_H
#define SOLVER_PRECONDITIONER_H

#include "solver/plan.h"
#include "solver/stored.h"

struct preconditioner {
    cgsolve_preconditioner kind;
    bool found_indefinite; /* by a factorisation that was tried */
    char detail[128];
    struct arena memory;
    double *workspace; /* one vector's worth, from the solver */

    /* Appends steps that form z from r, of which the last has r.z as its total, and returns z.
     * NULL for none and Jacobi, which are part of CG's own passes. */
    const void *(*append)(const struct preconditioner *m, struct plan *plan, const void *r,
                          bool single);
    /* If not NULL, CG leaves a copy of r here, and z is float too. */
    float *narrow_r;
    /* If auto chose it, Jacobi may have to start over. This holds the guess until then, and
     * afterwards the best x so far. */
    double *spare;
    void *own;
};

/* Sets up the kind that is asked for, or the one that suits the matrix. Give m->memory back even
 * after a failure. */
void set_up_preconditioner(const struct stored *a, const cgsolve_setup_options *options,
                           double *workspace, struct preconditioner *m);

/* These return false, with the reason in m->detail, if the matrix does not suit. */
bool set_up_multigrid(const struct stored *a, struct preconditioner *m);
bool set_up_cholesky(const struct stored *a, bool single, struct preconditioner *m);

#endif
