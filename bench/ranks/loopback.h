/* A transport for timing one rank of many on one GPU. The ranks set up together, as threads. In a
 * graph, and once it is `alone`, a rank sends all its messages to itself by NCCL: what goes up
 * comes in from below. If all ranks have the same rows, it then solves their periodic continuation.
 */
#pragma once

#include <nccl.h>
#include <stdbool.h>

#include "cgsolve.h"

struct loopback {
    cgsolve_ranks threads;
    ncclComm_t self; /* NULL for a rank that will not be timed */
    bool alone;
};

cgsolve_ranks loopback_ranks(struct loopback *own);
