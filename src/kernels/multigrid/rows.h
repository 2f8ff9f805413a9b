/* Structured multigrid's row functions. */
#pragma once

#if REAL_BITS == 64
#include "kernels/multigrid/finest.h"
#define COMPILED_KERNELS FINEST_KERNELS
#else
#include "kernels/multigrid/coarsening.h"
#include "kernels/multigrid/smoothing.h"
#include "kernels/multigrid/transfer.h"
#define COMPILED_KERNELS LEVEL_KERNELS
#endif
