/* The row functions of conjugate gradients. */
#pragma once

#include "kernels/cg/iteration.h"
#if REAL_BITS == 64
#include "kernels/cg/restart.h"
#endif

#define COMPILED_KERNELS(KERNEL) ITERATION_KERNELS(KERNEL) IF_F64(RESTART_KERNELS(KERNEL))

#ifdef __CUDACC__
/* For cuda/tile.cuh: reading two vectors at each neighbour takes more registers. */
UNUSED CONSTANT occupancy occupancy_of(const direction_update *, int form)
{
    const bool table = form & TABLE, moves_x = form & (X_STEP | X_TWO_STEPS);
    if ((form & UNROLLED_BITS) < 2)
        return {4, false};
    return REAL == F32 || (table && !moves_x) ? occupancy{4, true} : occupancy{2, table};
}

/* These wait for the state before they know where to load, which only more blocks can hide. */
UNUSED CONSTANT occupancy occupancy_of(const restart *, int form)
{
    return {!(form & ORDINARY) ? 4 : form & IN_RING ? 6 : 8, false};
}
#endif
