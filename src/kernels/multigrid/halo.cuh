// What the kernels share that do several steps of the cycle at once. A block works on a part of the
// grid with a halo, which wraps round every axis, so that no load needs a test.
#pragma once

#include <algorithm>
#include <initializer_list>

#include "kernels/multigrid/quad.cuh"
#include "kernels/multigrid/transfer.h"

ROW int wrapped(int at, int side)
{
    return (at % side + side) % side;
}

// The same for a z that is at most one side's length off the grid.
ROW int plane_of(const grid &grid, int z)
{
    const int side = grid.side[Z_AXIS];
    return z < 0 ? z + side : z < side ? z : z - side;
}

// Planes of a block's quads in shared memory, in lines of up to `quads`. Threads at the edge read
// rubbish, which reaches no result. It comes from a margin, and never from a plane being written.
template <int count, int threads, int quads> struct shared_planes {
    static constexpr int MARGIN = quads + 1;
    quad all[MARGIN + count * (threads + MARGIN)];

    __device__ float *own(int plane)
    {
        return all[MARGIN + plane * (threads + MARGIN) + threadIdx.x].values;
    }
};

ROW weights weights_in(const narrow_quad &pairs, int e)
{
    return weights_from(pairs.half(e), NARROW);
}

// A quad from its two coarse points and the next, with the two pairs of weights.
ROW quad interpolated_along_x(float2 own, float next, uint32_t pairs)
{
    return {{own.x, interpolated(weights_from(pairs, NARROW), own.x, own.y), own.y,
             interpolated(weights_from(pairs >> 16, NARROW), own.y, next)}};
}

// The transpose, in which the point to the left has a share.
ROW float2 gathered_along_x(float left, const quad &own, uint32_t pairs, uint32_t left_pair)
{
    const weights first = weights_from(pairs, NARROW), second = weights_from(pairs >> 16, NARROW);
    return {gathered(own[0], first.below, own[1], weights_from(left_pair, NARROW).above, left),
            gathered(own[2], second.below, own[3], first.above, own[1])};
}

// The coarse line may have two points of padding beyond those of the last quad.
ROW bool ends_before_padding(const grid &fine, const grid &coarse, int x)
{
    return x + QUAD == fine.line && coarse.line > fine.line / 2;
}

ROW void set_coarse_pair(float *to, float2 pair, bool then_padding)
{
    *reinterpret_cast<float2 *>(to) = pair;
    if (then_padding)
        *reinterpret_cast<float2 *>(to + 2) = {0, 0};
}

// A halo takes a point for odd or even by its place, so round a periodic axis they must alternate.
inline bool has_halos(const transfer &p)
{
    bool fits = has_quads(p.fine) && p.coarse.line % QUAD == 0;
    for (int axis = Y_AXIS; axis < AXES; axis++)
        fits &= !p.fine.periodic[axis] || p.fine.side[axis] % 2 == 0 || !(p.axes >> axis & 1);
    return fits;
}

inline int parts_of(int whole, int part)
{
    return (whole + part - 1) / part;
}

inline bool begins_with(const step *steps, int count,
                        std::initializer_list<const kernel *const *> kernels)
{
    return count >= int(kernels.size()) && std::all_of(kernels.begin(), kernels.end(), [&](auto k) {
               return is_kernel(steps++, k);
           });
}
