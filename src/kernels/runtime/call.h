/* A step may be a call of the caller's own code. The host then waits to see whether the step is to
 * be skipped, so a plan that has one is never prepared. */
#pragma once

#include "kernels/runtime/arena.h"

struct call {
    cgsolve_callback callback;
    const char *name; /* for a message */
    double *on_host;  /* room for both vectors, if the callback cannot use them where they are */
    const double *in;
    double *out;
};

DECLARE_F64(CALL, , call, )

/* For vectors of n values, which the steps fill in. */
struct call prepare_call(struct arena *memory, const cgsolve_callback *callback, const char *name,
                         int n);

/* Returns 1, as the count of steps that it has run. */
int run_call(struct queue *queue, const struct step *step);
