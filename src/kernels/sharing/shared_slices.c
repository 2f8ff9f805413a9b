/* SHARED_SPMV for a CPU. As blas/sliced_spmv.c does, it takes the rows of a slice side by side. */
#include "kernels/cpu/rewrite.h"
#include "kernels/sharing/kernels.h"

enum { AT_ONCE = 8, AHEAD = 16 * SLICE };

ROW void add_term(double *restrict sums, const struct matrix *a, int64_t at,
                  const double (*restrict x)[SHARERS])
{
    const double value = ((const double *)a->values)[at], *along = x[a->columns[at]];
#pragma omp simd
    for (int k = 0; k < SHARERS; k++)
        sums[k] = fma(value, along[k], sums[k]);
}

ROW void multiply_slice(const struct matrix *a, int slice, const double (*x)[SHARERS],
                        double (*sums)[SHARERS])
{
    for (int64_t at = a->slices[slice]; at < a->slices[slice + 1]; at += AT_ONCE) {
        __builtin_prefetch((const double *)a->values + at + AHEAD);
        __builtin_prefetch(&a->columns[at + AHEAD]);
        FOR_UNROLLED(int row = 0; row < AT_ONCE; row++)
            add_term(sums[(at & (SLICE - 1)) + row], a, at + row, x);
    }
    for (int i = slice * SLICE; a->tails && i < (slice + 1) * SLICE && i < a->n; i++)
        for (int64_t at = a->tails[i]; at < a->tails[i + 1]; at++)
            add_term(sums[i % SLICE], a, at, x);
}

ROW void multiply_shared_slices(TILE_PARAMETERS)
{
    const struct shared_product *in = step->in;
    const struct matrix a = in->each->a;
    const int end = tile * TILE + rows_in_tile(a.n, tile);
    for (int first = tile * TILE; first < end; first += SLICE) {
        _Alignas(64) double sums[SLICE][SHARERS] = {{0}};
        multiply_slice(&a, first / SLICE, in->x.interleaved, sums);
        for (int k = 0; k < in->x.count; k++)
            for (int i = first; i < first + SLICE && i < end; i++)
                ((double *)in->each[k].y)[i] = sums[i - first][k];
    }
}

CLONE(multiply_shared_slices)

static const int forms[] = {SLICED, NO_SUCH_FORM};
const struct cpu_rewrite shared_slices = {&SHARED_SPMV_F64, forms, USE_SLICED_SPMV,
                                          CLONES_OF(multiply_shared_slices)};
