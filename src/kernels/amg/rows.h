/* Algebraic multigrid's row functions. */
#pragma once

#if REAL_BITS == 64
#include "kernels/amg/loading_blocks.h"
#include "kernels/amg/nodes.h"
#include "kernels/amg/units.h"
#define COMPILED_KERNELS LOADING_KERNELS
#else
#include "kernels/amg/block_smoother.h"
#include "kernels/amg/cuts.h"
#include "kernels/amg/galerkin.h"
#include "kernels/amg/transfer.h"
#include "kernels/amg/weights.h"
#define COMPILED_KERNELS(KERNEL) COARSENING_KERNELS(KERNEL) SPARSE_CYCLE_KERNELS(KERNEL)
#endif
