/* Starting hypre, and timing it. It runs on the GPU if it was built for CUDA. */
#pragma once

#include <HYPRE_utilities.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef HYPRE_USING_CUDA
enum { ON_GPU = true };
#else
enum { ON_GPU = false };
#endif

#ifdef HYPRE_SEQUENTIAL
#define ONE_RANK 0
#else
#define ONE_RANK MPI_COMM_SELF
#endif

_Static_assert(sizeof(HYPRE_BigInt) == sizeof(int32_t) && sizeof(HYPRE_Complex) == sizeof(double),
               "hypre must be built for 32-bit indices and real doubles");

void runtime_start(void);
void runtime_stop(void);

/* Waits for all work on the device. hypre has streams of its own, so this must come between its
 * work and ours, and before each look at the clock. */
void runtime_wait(void);
