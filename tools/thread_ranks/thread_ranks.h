/* Ranks that are threads of one process, for the tests and the benchmark. Their transport takes
 * host memory. It aborts if two ranks disagree about a message or a reduction. */
#pragma once

#include "cgsolve.h"

/* Calls `work` on so many threads, each with its own rank, and waits for them all. */
void run_as_ranks(int count, void (*work)(const cgsolve_ranks *ranks, void *context),
                  void *context);
