// The end of a step: one block folds the tile sums, and one thread decides from the totals.
#include "kernels/cuda/blocks.cuh"
#include "kernels/decisions.h"

namespace
{

constexpr int WARPS = 16;

struct ending {
    const int *skip;
    double *partials, *totals;
    int pitch, tiles, sums, count;
    decision then;
    cg_state *state;
};

// One level of the sums, a warp to a tile.
ROW void fold_tiles(const ending &end, const double *terms, int count, double *sums, int pitch)
{
    const int tiles = (count + TILE - 1) / TILE;
    for (int job = threadIdx.x / WARP; job < end.count * tiles; job += WARPS) {
        const int t = job / tiles, tile = job % tiles;
        const double sum = fold_in_warp<TILE>(terms + t * end.pitch + tile * TILE,
                                              count - tile * TILE, t >= end.sums);
        if (threadIdx.x % WARP == 0)
            sums[t * pitch + tile] = sum;
    }
    __syncthreads();
}

__global__ __launch_bounds__(WARPS *WARP) void finish(const __grid_constant__ ending end)
{
    __shared__ double last_sums[MOST_TOTALS * WARP], totals[MOST_TOTALS];
    __shared__ cg_state state;
    constexpr int words = sizeof state / sizeof(int);
    static_assert(words <= WARPS * WARP);

    wait_for_turn();
    const bool skipped = end.skip && *end.skip; // acted on later, lest the other loads wait for it
    const bool carries_state = end.then != NOTHING && threadIdx.x < words;
    if (carries_state) // or the deciding thread would wait for each member in turn
        reinterpret_cast<int *>(&state)[threadIdx.x] =
            reinterpret_cast<int *>(end.state)[threadIdx.x];

    double *terms = end.partials;
    int count = end.tiles;
    for (; count > WARP * TILE; terms += count, count = (count + TILE - 1) / TILE)
        fold_tiles(end, terms, count, terms + count, end.pitch);
    fold_tiles(end, terms, count, last_sums, WARP);
    if (const int t = threadIdx.x / WARP; t < end.count) {
        const double sum =
            fold_in_warp<WARP>(last_sums + t * WARP, (count + TILE - 1) / TILE, t >= end.sums);
        if (threadIdx.x % WARP == 0)
            totals[t] = sum + 0.0;
    }
    __syncthreads();

    if (skipped)
        return;
    if (end.totals && threadIdx.x < end.count)
        end.totals[threadIdx.x] = totals[threadIdx.x];
    if (threadIdx.x == 0)
        decide(end.then, &state, totals, end.count);
    __syncthreads();
    if (carries_state)
        reinterpret_cast<int *>(end.state)[threadIdx.x] =
            reinterpret_cast<int *>(&state)[threadIdx.x];
}

} // namespace

cudaError_t launch_finish(const launch *launch, const step *step)
{
    const outputs results = outputs_of(step->kernel, ANY);
    const ending end = {step->skip,
                        launch->partials,
                        step->totals,
                        launch->pitch,
                        tiles_of(step->rows),
                        results.sums,
                        results.sums + results.maxima,
                        step->then,
                        step->state};
    return end.count ? start(launch, finish, 1, WARPS * WARP, 0, end) : cudaSuccess;
}

cudaError_t probe_kernels(card *card)
{
    cudaFuncAttributes attributes = {};
    const cudaError_t status = cudaFuncGetAttributes(&attributes, finish);
    // Code compiled for an older card does not wait for its turn, wherever it runs. Graphs keep
    // the overlap from CUDA 12.3 on.
    int driver = 0;
    cudaDriverGetVersion(&driver);
    card->overlaps = attributes.ptxVersion >= 90 && CUDART_VERSION >= 12030 && driver >= 12030;
    return status;
}
