/* What lets one source be both C11 and CUDA C++. */
#pragma once

#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// clang-format off
#ifdef __CUDACC__
#define ROW [[maybe_unused]] static __device__ __forceinline__
#ifdef __CUDA_ARCH__
#define FOR_UNROLLED(...) _Pragma("unroll") for (__VA_ARGS__)
#else /* in a CONSTANT function, as the host's compiler sees it */
#define FOR_UNROLLED(...) for (__VA_ARGS__)
#endif
#define FOR_ROLLED(...) _Pragma("unroll 1") for (__VA_ARGS__)
#define EMPTY {}
#define CONSTANT __host__ __device__ constexpr
#define EXTERN extern "C"
enum { ON_GPU = 1 };
#else
#include <tgmath.h> /* or fma on floats would round twice */
#define ROW static inline __attribute__((always_inline, unused))
#ifdef __clang__ /* which would act on a count before inlining has made the bounds constant */
#define FOR_UNROLLED(...) _Pragma("clang loop unroll(full)") for (__VA_ARGS__)
#else
#define FOR_UNROLLED(...) _Pragma("GCC unroll 27") for (__VA_ARGS__)
#endif
#define EMPTY {0}
#define CONSTANT ROW
#define EXTERN extern
enum { ON_GPU = 0 };
#endif
// clang-format on

#define UNUSED __attribute__((unused))
#define IF_CUDA(function) (CGSOLVE_HAS_CUDA ? (function) : NULL)

/* Terms are summed in tiles of this many, each folded by halves. This fixes the bits of a sum. */
enum { TILE = 1024 };

static inline int tiles_of(int rows)
{
    return (rows + TILE - 1) / TILE;
}

ROW int rows_in_tile(int rows, int tile)
{
    return rows - tile * TILE < TILE ? rows - tile * TILE : TILE;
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

/* For values that are not negative, these are in the order of the values. */
ROW int64_t bits_of(double value)
{
    int64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

ROW double from_bits(int64_t bits)
{
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

ROW uint32_t word_of(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

ROW float float_of(uint32_t bits)
{
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The e of value = m 2^e, with 1 <= |m| < 2. The value is finite and not zero. */
ROW int exponent_of(double value)
{
    const bool subnormal = fabs(value) < DBL_MIN; /* ilogb is a call, and would stop vectorising */
    const double normal = subnormal ? value * 0x1p64 : value;
    uint64_t bits = 0;
    memcpy(&bits, &normal, sizeof bits);
    return (int)(bits >> 52 & 0x7FF) - 1023 - (subnormal ? 64 : 0);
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

/* Two terms of a total. */
ROW double combine(double a, double b, bool maximum)
{
    return maximum ? larger(a, b) : a + b;
}

/* The first row with some fault is found as a maximum: of this, over the rows. */
#define BEYOND_ALL_ROWS 0x1p52
ROW double flag_row(bool faulty, int row)
{
    return faulty ? BEYOND_ALL_ROWS - row : 0.0;
}

/* The row behind such a maximum, or -1 for none. */
ROW int64_t flagged_row(double maximum)
{
    return maximum > 0 ? (int64_t)(BEYOND_ALL_ROWS - maximum) : -1;
}
