// Eliminates the interiors of the chunks on a GPU, with the arithmetic of factor_chunks.c.
//
// A block takes a group of chunks, and w lanes take each chunk. All that the next pivots will
// change is three w by w windows, which stay in registers, a column of each to a lane. For each
// pivot, the lanes put its row together in shared memory, and take it from their windows.
#include <cuda_pipeline_primitives.h>

#include "kernels/cholesky/factors.h"
#include "kernels/cuda/fold.cuh"

namespace
{

// The windows of the band and the spike slide down a row with each pivot. In the band's, a lane has
// every w-th column in turn.
enum window { BAND, SPIKE, SEPARATOR, WINDOWS };

// W is the width, rounded up to a power of two. Wide windows each get threads of their own.
template <int W> constexpr int lanes = W > WARP ? W : WARP;
template <int W> constexpr int windows_a_thread = W < WARP ? WINDOWS : 1;
template <int W> constexpr int threads = W < WARP ? WARP : WINDOWS *W;

// How many blocks must fit a multiprocessor, which limits the registers.
template <int W> constexpr int blocks = W <= 4 ? 16 : W == WARP ? 6 : 2;

// Rows are fetched in batches, each a line of the cache from every diagonal.
constexpr int BATCH = 16;

template <int W> struct alignas(16) band_row {
    double right[W];
    double diagonal; // of a pivot's row, becomes what turns its entries into multipliers
};

template <int W> struct on_chip {
    band_row<W> rows[BATCH], spike;
};

template <int W>
ROW void fetch_batch(const chunk_factoring &in, on_chip<W> *chunks, int group, int64_t first_row)
{
    const int p = threadIdx.x % BATCH;
    for (int d = threadIdx.x / BATCH; d <= W; d += threads<W> / BATCH) {
        const double *diagonal = in.diagonals[d];
        int64_t row = first_row + p;
        for (int c = 0; c < group; c++, row += in.chunks.length) {
            double *to = d ? &chunks[c].rows[p].right[d - 1] : &chunks[c].rows[p].diagonal;
            if (diagonal && row < in.chunks.n - d)
                __pipeline_memcpy_async(to, &diagonal[row], sizeof *to);
            else
                *to = 0;
        }
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
}

// What one thread has of one chunk.
template <int W> struct lane {
    const chunk_factoring &in;
    const int w, group, column, chunk;
    const window own;
    double *const factors;
    double held[windows_a_thread<W>][W] = {};
    int ahead = column; // how far its column of the band is from the pivot

    __device__ bool has(window which) const
    {
        return windows_a_thread<W> == WINDOWS || which == own;
    }

    __device__ double (&of(window which))[W]
    {
        return held[which % windows_a_thread<W>];
    }

    __device__ double &factor(int p, int d) const
    {
        return factors[(p * (w + 1) + d) * group];
    }

    // The separator's rows start its own window and the spike's.
    __device__ void open()
    {
        const int64_t first = int64_t(chunk) * in.chunks.length;
        FOR_UNROLLED(int i = 0; i < W; i++) {
            if (has(SPIKE) && i <= column)
                of(SPIKE)[i] = band_entry(&in, first + column, w + i - column);
            if (has(SEPARATOR) && i <= column)
                of(SEPARATOR)[i] =
                    band_entry(&in, first + i, column - i) * (i == column ? in.boost : 1);
        }
        FOR_UNROLLED(int i = 0; i < W; i++)
            if (has(SPIKE) && i < w)
                factor(column, w - (column - i + w) % w) = of(SPIKE)[i];
    }

    // Adds the top rows of the windows to the pivot's row.
    __device__ void give(int p, band_row<W> &row, band_row<W> &spike)
    {
        if (has(SPIKE))
            spike.right[column] = of(SPIKE)[0];
        if (has(BAND) && ahead > 0) {
            row.right[ahead - 1] += of(BAND)[0];
        } else if (has(BAND)) {
            const pivot pivot = judge_pivot(row.diagonal * in.boost + of(BAND)[0], row.diagonal,
                                            in.pivoting.rounding);
            const double reciprocal = 1 / pivot.value;
            factor(p, 0) = reciprocal;
            row.diagonal = pivot.sound ? reciprocal : 0;
            if (pivot.negative)
                *in.pivoting.indefinite = 1;
            ahead = w;
            FOR_UNROLLED(int i = 0; i < W; i++)
                of(BAND)[i] = 0;
        }
    }

    __device__ void slide(window which, const band_row<W> &row, double multiplier)
    {
        FOR_UNROLLED(int i = 0; i < W; i++)
            of(which)[i] = fma(-row.right[i], multiplier, i + 1 < W ? of(which)[i + 1] : 0);
    }

    __device__ void take(int p, const band_row<W> &row, const band_row<W> &spike)
    {
        const double in_spike = spike.right[column] * row.diagonal;
        if (has(BAND)) {
            const double in_band = row.right[ahead - 1] * row.diagonal;
            factor(p, ahead--) = in_band;
            slide(BAND, row, in_band);
        }
        if (has(SPIKE))
            slide(SPIKE, row, in_spike);
        if (has(SEPARATOR))
            FOR_UNROLLED(int i = 0; i < W; i++)
                of(SEPARATOR)[i] = fma(-spike.right[i], in_spike, of(SEPARATOR)[i]);
    }

    // Hands the windows to the cyclic reduction.
    __device__ void close()
    {
        const int count = in.chunks.count;
        double *block = in.blocks + block_start(count, chunk + 1, w);
        double *next = in.blocks + block_start(count, (chunk + 1) % count + 1, w);
        FOR_UNROLLED(int i = 0; i < W; i++) {
            if (has(SEPARATOR) && i < w)
                block[i * 3 * w + w + column] = of(SEPARATOR)[i];
            if (has(SPIKE) && i < w)
                block[column * 3 * w + 2 * w + i] = of(SPIKE)[i];
            if (has(BAND) && i < w)
                next[i * 3 * w + column] = of(BAND)[i];
        }
    }
};

template <int W>
__global__
__launch_bounds__(threads<W>,
                  blocks<W>) void factor_chunks(const __grid_constant__ chunk_factoring in)
{
    __shared__ on_chip<W> chunks[gpu_group(W / 2 + 1)];
    const int w = W <= 2 ? W : in.chunks.width, length = in.chunks.length, group = gpu_group(w);
    const int first_chunk = blockIdx.x * group, t = threadIdx.x % lanes<W>, c = t / w;
    const bool busy = c < group;
    lane<W> lane = {in,
                    w,
                    group,
                    t % w,
                    first_chunk + c,
                    window(threadIdx.x / lanes<W>),
                    in.chunks.factors + group_start(&in.chunks, first_chunk) + c};

    wait_for_turn();
    if (busy)
        lane.open();
    for (int top = w / BATCH * BATCH; top < length; top += BATCH) {
        fetch_batch(in, chunks, group, int64_t(first_chunk) * length + top);
        __syncthreads();
        FOR_ROLLED(int p = max(top, w); p < min(top + BATCH, length); p++) {
            if (busy)
                lane.give(p, chunks[c].rows[p - top], chunks[c].spike);
            __syncthreads();
            if (busy)
                lane.take(p, chunks[c].rows[p - top], chunks[c].spike);
            __syncthreads();
        }
    }
    if (busy && lane.chunk < in.chunks.count)
        lane.close();
}

template <int W> cudaError_t launch_from(const launch *launch, const chunk_factoring &in)
{
    if constexpr (W < WIDEST_BAND)
        if (in.chunks.width > W)
            return launch_from<2 * W>(launch, in);
    const int groups = (in.chunks.count - 1) / gpu_group(in.chunks.width) + 1;
    return start(launch, factor_chunks<W>, groups, threads<W>, 0, in);
}

} // namespace

extern "C" int launch_factor_chunks(const launch *launch, const step *step)
{
    return launch_from<1>(launch, *static_cast<const chunk_factoring *>(step->in));
}
