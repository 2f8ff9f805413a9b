/* What lets one source be both C11 and CUDA C++. */
#ifndef KERNELS_PORTABLE_H
#define KERNELS_PORTABLE_H

#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// clang-format off
#ifdef __CUDACC__
#define ROW [[maybe_unused]] static __device__ __forceinline__
#define FOR_UNROLLED(...) _Pragma("unroll") for (__VA_ARGS__)
#define EMPTY {}
#define CONSTANT __host__ __device__ constexpr
enum { ON_GPU = 1 };
#else
#include <tgmath.h> /* or fma on floats would round twice */
#define ROW static inline __attribute__((always_inline, unused))
#define FOR_UNROLLED(...) _Pragma("GCC unroll 27") for (__VA_ARGS__)
#define EMPTY {0}
#define CONSTANT ROW
enum { ON_GPU = 0 };
#endif
// clang-format on

/* Terms are summed in tiles of this many, each folded by halves. This fixes the bits of a sum. */
enum { TILE = 1024 };

static inline int tiles_of(int rows)
{
    return (rows + TILE - 1) / TILE;
}

ROW double larger(double a, double b)
{
    return a > b ? a : b;
}

ROW double smaller(double a, double b)
{
    return a < b ? a : b;
}

ROW bool is_finite(double value)
{
    return fabs(value) <= DBL_MAX;
}

ROW double value_at(const void *array, bool single, int64_t at)
{
    return single ? (double)((const float *)array)[at] : ((const double *)array)[at];
}

/* The e of value = m 2^e, with 1 <= |m| < 2. The value is finite and not zero. */
ROW int exponent_of(double value)
{
    return ilogb(value);
}

/* Plus or minus a power of two, in two factors, as it may lie beyond the range of one double. */
struct power {
    double first, second;
};

ROW struct power power_of_two(double sign, int exponent)
{
    const struct power power = {ldexp(sign, exponent / 2), ldexp(1.0, exponent - exponent / 2)};
    return power;
}

ROW double scaled(double value, struct power power)
{
    return value * power.first * power.second;
}

/* The first row with some fault is found as a maximum: of this, over the rows. */
ROW double flag_row(bool faulty, int row)
{
    return faulty ? (double)(INT32_MAX - row) : 0.0;
}

/* The row behind such a maximum, or -1 for none. */
ROW int flagged_row(double maximum)
{
    return maximum > 0 ? INT32_MAX - (int)maximum : -1;
}

#endif
