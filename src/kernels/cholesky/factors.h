/* What both stages and both back ends share: where the factors lie, and the rule for pivots. */
#pragma once

#include "kernels/cholesky/kernels.h"

/* How many chunks make a group: a vector's lanes on a CPU, and those of a warp on a GPU. */
enum { CPU_GROUP = 4 };

CONSTANT int gpu_group(int w)
{
    return w < WARP ? WARP / w : 1;
}

/* A CPU eliminates this many pivots at once. */
enum { PIVOTS = 8 };

/* What a CPU's thread keeps of a group while factoring it: see struct front in factor_chunks.c. */
CONSTANT int front_rows(int w)
{
    int rows = PIVOTS;
    while (rows < w + PIVOTS)
        rows *= 2;
    return rows;
}

CONSTANT size_t front_bytes(int w)
{
    const size_t entries = (2 * front_rows(w) + w) * w + 2 * (2 * w + PIVOTS) * PIVOTS;
    return (entries + w * w % 2) * CPU_GROUP * sizeof(double); /* whole lines of the cache */
}

ROW int64_t group_start(const struct chunks *chunks, int64_t first_chunk)
{
    return first_chunk * chunks->length * (chunks->width + 1);
}

ROW int lowest_bit(int value)
{
#ifdef __CUDACC__
    return __ffs(value) - 1;
#else
    return __builtin_ctz(value);
#endif
}

/* The blocks lie in the order of their elimination, so that a level reads one run of memory. */
ROW int64_t block_start(int blocks, int block, int w)
{
    const int level = lowest_bit(block);
    return (int64_t)(blocks - (blocks >> level) + (block >> level >> 1)) * 3 * w * w;
}

/* A(row, row + offset), where the band is padded with zeros to whole chunks. */
ROW double band_entry(const struct chunk_factoring *in, int64_t row, int offset)
{
    const double *diagonal = in->diagonals[offset];
    return diagonal && row + offset < in->chunks.n ? diagonal[row] : 0;
}

struct pivot {
    double value;
    bool sound, negative;
};

/* A pivot that has vanished, as in a singular matrix, is replaced by the matrix's own diagonal
 * entry, and the rest of its row must then be taken as zeros. The factors stay positive definite,
 * and CG makes up for the difference. */
ROW struct pivot judge_pivot(double value, double entry, double rounding)
{
    const double diagonal = entry > 0 ? entry : 1;
    const bool sound = value > rounding * diagonal;
    const struct pivot pivot = {sound ? value : diagonal, sound, value < -0x1p-20 * diagonal};
    return pivot;
}

EXTERN gpu_launcher launch_factor_chunks;
EXTERN gpu_launcher launch_solve_chunks;
