// The end of a step: one block folds the tile sums, and one thread updates scalars from the totals.
#pragma once

#include "kernels/cuda/fold.cuh"

constexpr int FINISH_WARPS = 16;

// One level of the sums, a warp to a tile.
ROW void fold_tiles(const tile_sums &in, int totals, const double *terms, int count, double *sums,
                    int pitch)
{
    const int tiles = (count + TILE - 1) / TILE;
    for (int job = threadIdx.x / WARP; job < totals * tiles; job += FINISH_WARPS) {
        const int t = job / tiles, tile = job % tiles;
        const double sum = fold_in_warp<TILE>(terms + t * in.pitch + tile * TILE,
                                              count - tile * TILE, is_maximum(in.traits, t));
        if (threadIdx.x % WARP == 0)
            sums[t * pitch + tile] = sum;
    }
    __syncthreads();
}

// Whoever owns the scalars overloads update_scalars for them.
template <class Scalars>
__global__ void __launch_bounds__(FINISH_WARPS *WARP)
    finish(const __grid_constant__ tile_sums in, int total_count)
{
    __shared__ double last_sums[MOST_TOTALS * WARP], totals[MOST_TOTALS];
    __shared__ Scalars scalars;
    constexpr int words = sizeof scalars / sizeof(int);
    static_assert(words <= FINISH_WARPS * WARP);
    int *own_word = reinterpret_cast<int *>(&scalars) + threadIdx.x;

    wait_for_turn();
    const bool skipped = in.skip && *in.skip; // acted on later, lest the other loads wait for it
    const bool carries_word = in.then.by && threadIdx.x < words;
    if (carries_word) // or the updating thread would wait for each member in turn
        *own_word = static_cast<int *>(in.then.scalars)[threadIdx.x];

    double *terms = in.partials;
    int count = in.tiles;
    for (; count > WARP * TILE; terms += count, count = (count + TILE - 1) / TILE)
        fold_tiles(in, total_count, terms, count, terms + count, in.pitch);
    fold_tiles(in, total_count, terms, count, last_sums, WARP);
    if (const int t = threadIdx.x / WARP; t < total_count) {
        const double sum = fold_in_warp<WARP>(last_sums + t * WARP, (count + TILE - 1) / TILE,
                                              is_maximum(in.traits, t));
        if (threadIdx.x % WARP == 0)
            totals[t] = sum + 0.0;
    }
    __syncthreads();

    if (skipped)
        return;
    if (in.totals && threadIdx.x < total_count)
        in.totals[threadIdx.x] = totals[threadIdx.x];
    if (threadIdx.x == 0)
        update_scalars(in.then.which, &scalars, totals);
    __syncthreads();
    if (carries_word)
        static_cast<int *>(in.then.scalars)[threadIdx.x] = *own_word;
}

template <class Scalars> int launch_finish(const launch *launch, const tile_sums *sums)
{
    return start(launch, finish<Scalars>, 1, FINISH_WARPS * WARP, 0, *sums,
                 count_totals(sums->traits));
}
