/* The row functions that set structured multigrid up. */
#pragma once

#if REAL_BITS == 64
#include "kernels/coarsening/finest.h"
#include "kernels/coarsening/fitting.h"
#define KERNELS_IN_RUNS LOADING_KERNELS_IN_RUNS
#define KERNELS_BY_ROWS FITTING_KERNELS
#else
#include "kernels/coarsening/galerkin.h"
#include "kernels/coarsening/lumping.h"
#include "kernels/coarsening/weights.h"
#define KERNELS_IN_RUNS COARSENING_KERNELS_IN_RUNS
#define KERNELS_BY_ROWS SURVEY_KERNELS
#endif

#include "kernels/multigrid/runs.h"

#ifdef __CUDACC__
/* For cuda/tile.cuh: a box has many entries in flight. */
UNUSED CONSTANT occupancy occupancy_of(const finest *, int form)
{
    const int count = form & UNROLLED_BITS;
    return {count > 0 && count <= 4 ? 4 : 2, false};
}

UNUSED CONSTANT occupancy occupancy_of(const surveying *, int)
{
    return {2, false};
}
#endif
