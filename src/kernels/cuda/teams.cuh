// The loop around a row function that has a team for each row.
#pragma once

#include "kernels/cuda/tile.cuh"

// Calls `take` with what this lane makes of row i. A long row would hold up its few lanes while
// the GPU stands idle, so it waits for the whole warp.
template <class Rows, int form, class Take>
ROW void run_team(const typename Rows::inputs *in, const shape &shape, int i, Take take)
{
    constexpr int lanes = lanes_of(form);
    const bool is_long = lanes < WARP && i < shape.rows && is_long_row(shape.extents, i);
    const bool is_short = i < shape.rows && !is_long;
    if constexpr ((Rows::traits & IN_STEP) && lanes > 1 && lanes < WARP) {
        if (const unsigned with_rows = __ballot_sync(~0U, is_short)) {
            const int other = __shfl_sync(~0U, i, __ffs(with_rows) - 1);
            Rows::template at<form>(in, is_short ? i : other);
        }
    } else if (is_short) {
        take(Rows::template at<form>(in, i));
    }
    if constexpr (lanes < WARP)
        for (unsigned left = __ballot_sync(~0U, is_long && threadIdx.x % lanes == 0); left;
             left &= left - 1)
            take(Rows::template at<GENERAL(form) | WHOLE_WARP>(
                in, __shfl_sync(~0U, i, __ffs(left) - 1)));
}

// With totals a block takes a tile, and otherwise one row for each of its teams.
template <class Rows, int form>
constexpr int rows_of_block = count_totals(Rows::traits) > 0 ? TILE : THREADS / lanes_of(form);

// Told how few blocks will do, the compiler spends registers on keeping loads in flight.
template <class Rows, int form>
__global__ void __launch_bounds__(THREADS, Rows::traits &IN_STEP ? 4 : 0)
    by_teams(const __grid_constant__ typename Rows::inputs in, const step step, double *partials,
             int pitch)
{
    constexpr int totals = count_totals(Rows::traits), lanes = lanes_of(form);
    __shared__ double folds[totals > 0 ? totals * THREADS : 1];

    wait_for_turn();
    if (step.skip && *step.skip)
        return;
    const int block = own_block(step);
    double own[MOST_TOTALS] = {};
    for (int k = 0; k < rows_of_block<Rows, form>; k += THREADS / lanes)
        run_team<Rows, form>(
            &in, step.shape, block * rows_of_block<Rows, form> + k + threadIdx.x / lanes,
            [&](const row &row) {
                FOR_UNROLLED(int t = 0; t < MOST_TOTALS; t++)
                    own[t] = combine(own[t], row.total[t], is_maximum(Rows::traits, t));
            });
    FOR_UNROLLED(int t = 0; t < MOST_TOTALS; t++)
        if (t < totals)
            folds[t * THREADS + threadIdx.x] = own[t];
    leave_tile_sums<Rows::traits>(folds, partials + block, pitch);
}
