/* A rewrite is a hand-written kernel that stands for a run of steps, and gives their bits. It
 * leaves the tile sums of the last step, as that step would. rewrites.c has the table of them. */
#pragma once

#include "kernels/cuda/launch.h"

/* Steps that have been matched, with the device memory that `pack` filled. */
struct rewritten {
    const struct rewrite *by;
    int variant;
    const struct step *steps;
    int count, repeats;
    void *memory;
};

struct rewrite {
    /* How many of these steps, from the first, it can stand for. */
    int (*match)(const struct gpu_properties *gpu, const struct step *steps, int count);
    /* Optional. Returns the bytes of memory that it needs, and fills in these zeros if given. */
    size_t (*pack)(const struct rewritten *rewritten, void *zeros);
    cudaError_t (*launch)(const struct launch *launch, const struct rewritten *rewritten);
    /* Optional. Whether it is the faster, on steps that it matches. */
    bool (*pays)(const struct gpu_properties *gpu, const struct step *steps);
};
