/* What all kernels share: launching, and folding a tile by halves. */
#pragma once

#include "kernels/cuda/launch.h"

// Where the GPU allows, a kernel's blocks are placed while the kernel before it ends. They touch
// no memory until this returns.
ROW void wait_for_turn()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

template <class... Parameters, class... Arguments>
static cudaError_t start(const launch *launch, void (*function)(Parameters...), int blocks,
                         int threads, size_t shared_bytes, const Arguments &...arguments)
{
    cudaLaunchAttribute overlap = {};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {dim3(blocks),   dim3(threads), shared_bytes,
                                       launch->stream, &overlap,      launch->gpu.overlaps};
    return cudaLaunchKernelEx(&config, function, arguments...);
}

// Folds one thread's terms, which lie evenly spaced in the tile.
template <int count> ROW double fold_own(double (&terms)[count], bool maximum)
{
    FOR_UNROLLED(int half = count / 2; half > 0; half /= 2)
        FOR_UNROLLED(int k = 0; k < count / 2; k++)
            if (k < half)
                terms[k] = combine(terms[k], terms[k + half], maximum);
    return terms[0];
}

// Lane 0 gets the result.
ROW double fold_lanes(double value, bool maximum)
{
    FOR_UNROLLED(int half = WARP / 2; half > 0; half /= 2)
        value = combine(value, __shfl_down_sync(~0U, value, half), maximum);
    return value;
}

// A warp folds `length` terms, of which those from `count` on are zeros. Lane 0 gets the result.
template <int length> ROW double fold_in_warp(const double *terms, int count, bool maximum)
{
    double own[length / WARP];
    FOR_UNROLLED(int k = 0; k < length / WARP; k++) {
        const int at = threadIdx.x % WARP + k * WARP;
        own[k] = at < count ? terms[at] : 0;
    }
    return fold_lanes(fold_own(own, maximum), maximum);
}
