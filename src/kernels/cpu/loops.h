#ifndef KERNELS_CPU_LOOPS_H
#define KERNELS_CPU_LOOPS_H

#include "kernels/plan.h"

/* Visits the rows of one tile, and leaves its share of each total. */
typedef void tile_loop(const struct step *step, int tile, double *totals);

extern tile_loop *const tile_loops_double[KERNEL_COUNT];
extern tile_loop *const tile_loops_single[KERNEL_COUNT];

/* Pads the first `count` of TILE terms with zeros, and folds them by halves. */
ROW double fold(double *terms, int count, bool maximum)
{
    for (int i = count; i < TILE; i++)
        terms[i] = 0;
    FOR_UNROLLED(int half = TILE / 2; half > 0; half /= 2)
        for (int i = 0; i < half; i++)
            terms[i] = maximum ? larger(terms[i], terms[i + half]) : terms[i] + terms[i + half];
    return terms[0];
}

/* The baseline of x86-64 has no fma instruction, so hot functions are compiled with and without. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__)
#define VECTORISED __attribute__((target_clones("fma", "default")))
#else
#define VECTORISED
#endif

#endif
