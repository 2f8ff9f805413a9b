/* SPMV_DOT on sliced ELL in double, for a CPU. It takes the rows of a slice side by side, so it
 * reads memory in order, and no row's chain of fma waits for itself. */
#include "kernels/blas/kernels.h"
#include "kernels/cpu/rewrite.h"
#include "kernels/runtime/row.h"

enum { AT_ONCE = 8, AHEAD = 16 * SLICE };

ROW void multiply_slice(const struct matrix *a, int slice, const double *x, double *restrict sums)
{
    const double *values = a->values;
    for (int64_t at = a->slices[slice]; at < a->slices[slice + 1]; at += SLICE)
        FOR_UNROLLED(int first = 0; first < SLICE; first += AT_ONCE) {
            double xs[AT_ONCE];
            __builtin_prefetch(&values[at + first + AHEAD]);
            __builtin_prefetch(&a->columns[at + first + AHEAD]);
            FOR_UNROLLED(int k = 0; k < AT_ONCE; k++)
                xs[k] = x[a->columns[at + first + k]];
#pragma omp simd
            for (int k = 0; k < AT_ONCE; k++)
                sums[first + k] = fma(values[at + first + k], xs[k], sums[first + k]);
        }
}

ROW void multiply_slices(TILE_PARAMETERS)
{
    const struct product in = *(const struct product *)step->in;
    const struct matrix *a = &in.a;
    const int count = rows_in_tile(a->n, tile);
    for (int first = 0; first < count; first += SLICE) {
        double sums[SLICE] = {0};
        multiply_slice(a, (tile * TILE + first) / SLICE, in.x, sums);
        for (int k = first; k < first + SLICE && k < count; k++) {
            const int i = tile * TILE + k;
            double sum = sums[k - first];
            if (a->tails)
                for (int64_t at = a->tails[i]; at < a->tails[i + 1]; at++)
                    sum = fma(AT(a->values, at), AT(in.x, a->columns[at]), sum);
            ((double *)in.y)[i] = sum;
            terms[THE_SUM][k] = AT(in.x, i) * sum;
        }
    }
}

CLONE(multiply_slices)

static const int forms[] = {SLICED, NO_SUCH_FORM};
const struct cpu_rewrite sliced_spmv = {&SPMV_DOT_F64, forms, USE_SLICED_SPMV,
                                        CLONES_OF(multiply_slices)};
