// A CUDA kernel for each row function and form, in the precision that SINGLE names.
#include "kernels/cuda/visit.cuh"

namespace
{

#ifndef BLOCKS_AT_ONCE
#define BLOCKS_AT_ONCE 4
#endif

// A block is a tile, and leaves its share of each total for launch_finish.
template <kernel id, int form>
__global__ __launch_bounds__(THREADS,
                             BLOCKS_AT_ONCE) void by_tiles(const __grid_constant__ step step,
                                                           double *partials, int pitch)
{
    constexpr outputs results = outputs_of(id, form);
    constexpr int totals = results.sums + results.maxima;
    __shared__ double folds[totals > 0 ? totals * THREADS : 1];

    wait_for_turn();
    if (step.skip && *step.skip)
        return;
    const int tile = step.backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
    visit<id, form, ROWS_PER_THREAD>(rows_of<id>::inputs_of(step), step.out,
                                     tile * TILE + threadIdx.x, step.rows, folds + threadIdx.x);
    if constexpr (totals > 0) {
        __syncthreads();
        const int t = threadIdx.x / WARP;
        if (t < totals) {
            const double sum =
                fold_in_warp<THREADS>(folds + t * THREADS, THREADS, t >= results.sums);
            if (threadIdx.x % WARP == 0)
                partials[t * pitch + tile] = sum;
        }
    }
}

// A thread is a row.
template <kernel id, int form>
__global__ __launch_bounds__(THREADS) void by_rows(const __grid_constant__ step step)
{
    wait_for_turn();
    const int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < step.rows && !(step.skip && *step.skip))
        visit<id, form, 1>(rows_of<id>::inputs_of(step), step.out, i, step.rows, nullptr);
}

// Sums need tiles. Otherwise, tiles pay for short rows once there are enough to fill the card.
template <kernel id, int form> cudaError_t launch_form(const launch *launch, const step *step)
{
    constexpr outputs results = outputs_of(id, form);
    constexpr bool needs_tiles = results.sums + results.maxima > 0;
    constexpr bool short_rows = (form & UNROLLED_BITS) <= 4 && form < SLICED;
    const card &card = launch->card;
    const int tiles = tiles_of(step->rows);
    const bool fills = tiles * THREADS >= card.multiprocessors * card.threads_per_multiprocessor;

    if constexpr (needs_tiles || (results.stores > 0 && short_rows))
        if (needs_tiles || fills)
            return start(launch, by_tiles<id, form>, tiles, THREADS, 0, *step, launch->partials,
                         launch->pitch);
    if constexpr (!needs_tiles)
        return start(launch, by_rows<id, form>, (step->rows - 1) / THREADS + 1, THREADS, 0, *step);
    return cudaErrorInvalidValue;
}

} // namespace

#define FORM_CASE(id, form) \
    case form:              \
        return launch_form<id, form>(launch, step);
#define PLAIN_CASE(id, ...) \
    case id:                \
        return launch_form<id, ANY>(launch, step);
#define SHAPED_CASE(id, function, member, FORMS, ...) \
    case id:                                          \
        switch (step->in.shape.form) {                \
            FORMS(FORM_CASE, id)                      \
        }                                             \
        return launch_form<id, ANY>(launch, step);

cudaError_t IN_THIS_PRECISION(launch_rows)(const launch *launch, const step *step)
{
    switch (step->kernel) {
        COMPILED_KERNELS(PLAIN_CASE, SHAPED_CASE)
    default:
        return cudaErrorInvalidValue;
    }
}
