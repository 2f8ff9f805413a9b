/* What the CUDA back end's C half hands to kernels. */
#pragma once

#include <cuda_runtime_api.h>

#include "kernels/runtime/step.h"

struct gpu_properties {
    int multiprocessors, threads; /* that it holds at once */
    int shared_bytes;             /* the most for one block */
    bool cooperative;             /* blocks can be made to run all at once */
    bool overlaps;                /* a kernel can be launched while the one before it ends */
};

struct launch {
    struct gpu_properties gpu;
    cudaStream_t stream;
    double *partials;
    int pitch;
    bool tiled; /* for a kernel that may_be_tiled */
};

enum { THREADS = 256 /* to a tile */, ROWS_PER_THREAD = TILE / THREADS };

/* A kernel with totals always runs a block to a tile. For others that pays only if rows are short,
 * and otherwise a thread takes one row. */
CONSTANT bool may_be_tiled(int traits, int form)
{
    return (traits & ~IN_RUNS) == PURE && (form & UNROLLED_BITS) <= 4 &&
           !(form & (SLICED | WRAPPED));
}

/* Fails if this build has no code for the GPU. */
EXTERN cudaError_t probe_kernels(struct gpu_properties *gpu);

/* For a step with no scalar update. */
EXTERN int launch_fold(const struct launch *launch, const struct tile_sums *sums);
