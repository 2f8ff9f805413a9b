/* A CPU works on a group of chunks at once, each in a lane of its vectors. So no width needs
 * padding, and no lane waits for another. */
#pragma once

#include "kernels/cholesky/factors.h"
#include "kernels/cpu/clones.h"

/* One value for each chunk of a group. */
typedef double across[CPU_GROUP];

#define FOR_GROUP(c) _Pragma("omp simd") for (int c = 0; c < CPU_GROUP; c++)

/* The first chunk of the first group that begins in this tile, or after it. */
ROW int first_chunk_from(const struct chunks *chunks, int tile)
{
    const int64_t rows = CPU_GROUP * chunks->length;
    return (int)(((int64_t)tile * TILE + rows - 1) / rows * CPU_GROUP);
}

#define FOR_GROUPS(first, chunks, tile)                                                 \
    for (int first = first_chunk_from(chunks, tile);                                    \
         first < (chunks)->count && (int64_t)first * (chunks)->length / TILE == (tile); \
         first += CPU_GROUP)

ROW across *factors_of(const struct chunks *chunks, int first_chunk)
{
    return (across *)(chunks->factors + group_start(chunks, first_chunk));
}

/* out[j] -= a b[j * apart] */
ROW void subtract_multiple(across *restrict out, int count, const double *restrict a, across *b,
                           int apart)
{
    for (int j = 0; j < count; j++)
        FOR_GROUP(c)
            out[j][c] = fma(-a[c], b[j * apart][c], out[j][c]);
}
