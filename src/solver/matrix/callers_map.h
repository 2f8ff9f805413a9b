/* The caller's own operator or preconditioner, as steps on our vectors. */
#pragma once

#include "kernels/runtime/call.h"
#include "solver/ranks/partition.h"

struct callers_map {
    struct call call; /* on several ranks, with room for the caller's own rows */
    int rows;
    const struct partition *partition;
};

/* For vectors of n values, which on several ranks are those of the partition's window. */
struct callers_map prepare_map(struct arena *memory, const cgsolve_callback *callback,
                               const char *name, int n, const struct partition *partition);

void add_map(struct plan *plan, const struct callers_map *map, const double *in, double *out);
