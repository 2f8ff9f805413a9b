// Four points in a row along x, which a thread loads and stores at once.
#pragma once

#include "kernels/cuda/rewrite.h"
#include "kernels/cuda/tile.cuh"
#include "kernels/multigrid/mixed.h"

#define FOR_QUAD(e) FOR_UNROLLED(int e = 0; e < QUAD; e++)

struct alignas(16) quad {
    float values[QUAD];

    __device__ float &operator[](int e)
    {
        return values[e];
    }
    __device__ float operator[](int e) const
    {
        return values[e];
    }
};

// Four of bfloat16, which stay in two registers until they are used.
struct alignas(8) narrow_quad {
    uint32_t words[QUAD / 2];

    __device__ uint32_t half(int e) const
    {
        return e % 2 ? words[e / 2] >> 16 : words[e / 2] & 0xFFFF;
    }
    __device__ float operator[](int e) const
    {
        return e % 2 ? truncated(float_of(words[e / 2])) : widened(words[e / 2]);
    }
};

ROW quad quad_at(const float *values, int i)
{
    const float4 loaded = *reinterpret_cast<const float4 *>(values + i);
    return {{loaded.x, loaded.y, loaded.z, loaded.w}};
}

ROW narrow_quad quad_at(const uint16_t *entries, int i)
{
    const uint2 loaded = *reinterpret_cast<const uint2 *>(entries + i);
    return {{loaded.x, loaded.y}};
}

ROW void set_quad(float *values, int i, const quad &q)
{
    *reinterpret_cast<float4 *>(values + i) = {q[0], q[1], q[2], q[3]};
}

// Value e, where -1 and QUAD are those to the left and the right.
template <class Quad> ROW float beside(float left, const Quad &q, float right, int e)
{
    return e < 0 ? left : e < QUAD ? q[e < 0 ? 0 : e % QUAD] : right;
}

// Round a periodic x axis, quads must meet end to end.
inline bool has_quads(const grid &grid)
{
    return grid.line % QUAD == 0 && (!grid.periodic[X_AXIS] || grid.line == grid.side[X_AXIS]);
}

// A point away from the walls may not have to load its row sum.
ROW bool touches_wall(const grid &grid, int x, int y)
{
    const int lines = grid.side[Y_AXIS];
    return x == 0 || x + QUAD == grid.line || (lines > 1 && (y == 0 || y == lines - 1));
}

ROW bool is_wall_plane(const grid &grid, int z)
{
    return z == 0 || z == grid.side[Z_AXIS] - 1;
}

// The plane whose entries are read for plane z.
ROW int model_of(const grid &grid, bool repeats, int z)
{
    return repeats && z > MODEL_PLANE && z < grid.side[Z_AXIS] - MODEL_PLANE ? MODEL_PLANE : z;
}

ROW int area_of(const grid &grid)
{
    return grid.line * grid.side[Y_AXIS];
}

template <class Inputs> const Inputs &inputs_of(const step &step)
{
    return *static_cast<const Inputs *>(step.in);
}
