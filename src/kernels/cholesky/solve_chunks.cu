// The triangular solves within the chunks on a GPU, with the arithmetic of solve_chunks.c.
//
// A block keeps the vectors of a group of chunks in shared memory. Each chunk has w lanes, one for
// each diagonal of L, which take an unknown from the w rows next to it at once.
#include <cuda_pipeline_primitives.h>

#include "kernels/blas/kernels.h"
#include "kernels/cholesky/factors.h"
#include "kernels/cuda/rewrite.h"
#include "kernels/cuda/tile.cuh"

namespace
{

// No load from memory waits for a sweep, so a lane has this many in flight.
constexpr int IN_FLIGHT = 32;

// For each k below `count`, calls use(k, load(k)) if wanted(k). Steps `in_turn` see what the other
// threads have stored in the step before.
template <bool in_turn, class Wanted, class Load, class Use>
ROW void in_batches(int count, Wanted wanted, Load load, Use use)
{
    FOR_ROLLED(int first = 0; first < count; first += IN_FLIGHT) {
        double loaded[IN_FLIGHT];
        FOR_UNROLLED(int k = 0; k < IN_FLIGHT; k++)
            loaded[k] = wanted(first + k) ? load(first + k) : 0;
        FOR_UNROLLED(int k = 0; k < IN_FLIGHT; k++) {
            if (in_turn)
                __syncthreads();
            if (wanted(first + k))
                use(first + k, loaded[k]);
        }
    }
    __syncthreads();
}

// What one thread has of one chunk: diagonal d of L, and every w-th pivot.
struct lane {
    const int w, length, group, d;
    const double *const factors;
    double *const v;

    __device__ const double *factor(int p, int diagonal) const
    {
        return factors + (p * (w + 1) + diagonal) * group;
    }

    __device__ void sweep_forward(int first) const
    {
        const int count = length - first, pitch = (w + 1) * group;
        const double *l = factor(first, d);
        double *from = v + first, *to = from + d;
        in_batches<true>(
            count, [&](int k) { return k < count; }, [&](int k) { return l[k * pitch]; },
            [&](int k, double entry) { to[k] = fma(-entry, from[k], to[k]); });
    }

    __device__ void divide_by_pivots() const
    {
        const int count = length / w - 1, pitch = w * (w + 1) * group;
        const double *reciprocals = factor(w + d - 1, 0);
        double *to = v + w + d - 1;
        in_batches<false>(
            count, [&](int k) { return k < count; }, [&](int k) { return reciprocals[k * pitch]; },
            [&](int k, double reciprocal) { to[k * w] *= reciprocal; });
    }

    // This starts from the end of the next separator, so a lane's first rows may be in that.
    __device__ void sweep_backward(int first) const
    {
        const int count = length - first, pitch = (w + 1) * group, late = w - d;
        const double *l = factor(length - 1 + late, d);
        double *to = v + length - 1 + late, *from = to + d;
        in_batches<true>(
            count + w - 1, [&](int k) { return unsigned(k - late) < unsigned(count); },
            [&](int k) { return l[-k * pitch]; },
            [&](int k, double entry) { to[-k] = fma(-entry, from[-k], to[-k]); });
    }
};

// To and from memory, the threads take the group's rows in their order, in rounds.
struct transfer {
    const chunk_solving &in;
    const int w, group, rounds, first_row;
    double *const vectors;

    __device__ int row(int round) const
    {
        return first_row + round * group * w + threadIdx.x;
    }

    __device__ double &on_chip(int round) const
    {
        const int chunk = (round * group + threadIdx.x / w) >> lowest_bit(rounds);
        return vectors[(round * group + chunk) * w + threadIdx.x];
    }

    __device__ void fetch_r() const
    {
        const auto entry = [&](int k) {
            return row(k) < in.chunks.n ? get(in.r, mapped(in.rows, row(k))) : 0;
        };
        if (in.rows || in.r.type != F64 || first_row + rounds * group * w > in.chunks.n) {
            in_batches<false>(
                rounds, [&](int k) { return k < rounds; }, entry,
                [&](int k, double r) { on_chip(k) = r; });
            return;
        }
        for (int k = 0; k < rounds; k++)
            __pipeline_memcpy_async(&on_chip(k), static_cast<double *>(in.r.data) + row(k),
                                    sizeof(double));
        __pipeline_commit();
        __pipeline_wait_prior(0);
        __syncthreads();
    }

    __device__ void store_z() const
    {
#pragma unroll 4
        for (int k = 0; k < rounds; k++)
            if (row(k) < in.chunks.n)
                set(in.z, mapped(in.rows, row(k)), on_chip(k));
    }

    // For a group that is one tile and one warp. Lane 0 gets the tile's sum of r.z.
    __device__ double store_z_and_dot() const
    {
        double terms[TILE / WARP];
        FOR_UNROLLED(int k = 0; k < TILE / WARP; k++)
            terms[k] = row(k) < in.chunks.n ? AT(in.r.data, row(k)) : 0;
        FOR_UNROLLED(int k = 0; k < TILE / WARP; k++)
            if (row(k) < in.chunks.n) {
                const double z = on_chip(k);
                static_cast<double *>(in.z.data)[row(k)] = z;
                terms[k] *= z;
            }
        return fold_lanes(fold_own(terms, false), false);
    }
};

// Given `tile_sums`, it also stands for the DOT of r and z.
template <int form>
__global__ void __launch_bounds__(WIDEST_BAND, 8)
    solve_chunks(const __grid_constant__ chunk_solving in, const step step, double *tile_sums)
{
    __shared__ double vectors[LONGEST_CHUNK + WIDEST_BAND];
    static_assert(WARP * MOST_WIDTHS <= LONGEST_CHUNK, "nor is a group any longer");
    const int w = form ? form : in.chunks.width, length = in.chunks.length, group = gpu_group(w);
    const bool known = step.shape.form == SEPARATORS_KNOWN;
    const int first_chunk = own_block(step) * group, t = threadIdx.x, c = t / w;
    const transfer transfer = {in, w, group, length / w, first_chunk * length, vectors};
    const lane lane = {w,
                       length,
                       group,
                       t % w + 1,
                       in.chunks.factors + group_start(&in.chunks, first_chunk) + c,
                       vectors + c * (length + w)};

    // A lane has one row of its chunk's separator, and one of the next.
    double &own = lane.v[t % w], &next = lane.v[length + t % w];
    const int64_t at = int64_t(first_chunk) * w + t;
    const bool exists = first_chunk + c < in.chunks.count;
    const bool has_next = first_chunk + c + 1 < in.chunks.count;

    wait_for_turn();
    if (step.skip && *step.skip)
        return;
    const double own_known = known && exists ? in.separators[at] : 0;
    const double next_known = known && has_next ? in.separators[at + w] : 0;
    transfer.fetch_r();
    own = known ? own_known : own;
    next = 0;

    lane.sweep_forward(known ? 0 : w);
    if (!known && has_next)
        in.spills[at + w] = next;
    next = next_known;
    lane.divide_by_pivots();
    lane.sweep_backward(known ? w : 0);

    if (tile_sums) {
        const double sum = transfer.store_z_and_dot();
        if (t == 0)
            tile_sums[own_block(step)] = sum;
    } else if (known) {
        transfer.store_z();
    } else if (exists) {
        in.separators[at] = own;
    }
}

cudaError_t start_solve(const launch *launch, const step *step, double *tile_sums)
{
    const auto &in = *static_cast<const chunk_solving *>(step->in);
    const int w = in.chunks.width, group = gpu_group(w);
    return start(launch, w == 1 ? solve_chunks<1> : solve_chunks<ANY>,
                 (in.chunks.count - 1) / group + 1, group * w, 0, in, *step, tile_sums);
}

int match(const gpu_properties *, const step *steps, int count)
{
    if (count < 2 || !is_kernel(steps, SOLVE_CHUNKS) || !is_kernel(steps + 1, DOT))
        return 0;
    const auto &in = *static_cast<const chunk_solving *>(steps->in);
    const int group = gpu_group(in.chunks.width);
    const bool is_tile = group * in.chunks.length == TILE && group * in.chunks.width == WARP;
    return is_tile && !in.rows && in.r.type == F64 ? 2 : 0;
}

cudaError_t launch_with_dot(const launch *launch, const rewritten *matched)
{
    return start_solve(launch, matched->steps, launch->partials);
}

} // namespace

extern "C" int launch_solve_chunks(const launch *launch, const step *step)
{
    return start_solve(launch, step, nullptr);
}

extern "C" const rewrite solve_and_dot = {match, nullptr, launch_with_dot};
