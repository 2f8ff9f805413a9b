// The levels of the cyclic reduction that have few blocks, down and up again, in one launch.
#include "kernels/cholesky/reduction.h"
#include "kernels/cuda/fold.cuh"
#include "kernels/cuda/rewrite.h"

namespace
{

// Beyond these, a launch on all the multiprocessors is faster than one block.
constexpr int BLOCK = 512, MOST_UNROLLED_ROWS = 4 * BLOCK;

template <int form>
__global__ __launch_bounds__(BLOCK) void solve_last_levels(cyclic_reduction in, const int *skip)
{
    wait_for_turn();
    if (skip && *skip)
        return;
    const int count = in.chunks.count, first_stride = in.stride;
    for (; in.stride <= count; in.stride *= 2) {
        for (int i = threadIdx.x; i < count / in.stride * in.lanes; i += BLOCK)
            forward_row(&in, i, form);
        __syncthreads();
    }
    for (in.stride /= 2; in.stride >= first_stride; in.stride /= 2) {
        for (int i = threadIdx.x; i < (count / in.stride + 1) / 2 * in.lanes; i += BLOCK)
            backward_row(&in, i, form);
        __syncthreads();
    }
}

// Once the sweep has begun, its levels follow one another.
int match(const gpu_properties *, const step *steps, int count)
{
    if (!is_kernel(steps, FORWARD) ||
        steps->shape.rows > (steps->shape.form == ANY ? THREADS : MOST_UNROLLED_ROWS))
        return 0;
    int levels = 0;
    while (levels < count && is_kernel(&steps[levels], FORWARD))
        levels++;
    return 2 * levels <= count ? 2 * levels : 0;
}

#define CASE(form) \
    case form:     \
        return start(launch, solve_last_levels<form>, 1, BLOCK, 0, in, step->skip);

cudaError_t launch_levels(const launch *launch, const rewritten *matched)
{
    const step *step = matched->steps;
    const auto &in = *static_cast<const cyclic_reduction *>(step->in);
    switch (step->shape.form) {
        WIDTH_FORMS(CASE)
    }
    return cudaErrorInvalidValue;
}

} // namespace

extern "C" const rewrite last_levels = {match, nullptr, launch_levels};
