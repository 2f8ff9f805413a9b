/* The matrix's row functions: those of its set-up, and the true residual. */
#pragma once

#include "kernels/matrix/analysis.h"
#include "kernels/matrix/binning.h"
#include "kernels/matrix/sampling.h"
#include "kernels/matrix/storing.h"
#include "kernels/runtime/compensated.h"

/* Below this, a number has lost digits to underflow, or its products may. */
#define UNDERFLOWING 0x1p-968

/* To within 0.3%. A GPU's division has branches, which would keep the loads of its rows apart. */
ROW double rough_inverse(double positive)
{
    const double normal = larger(positive, DBL_MIN);
    const double guess = from_bits(0x7FDE623822FC16E6 - bits_of(normal));
    return guess * fma(-normal, guess, 2.0);
}

ROW struct row true_residual_row(const struct residual *in, int i, int form)
{
    const double given = in->of.b->values[i], b = scaled(given, in->of.b->scale);
    const struct terms terms = terms_of(&in->a, i, form);
    struct compensated sum = starting_at(b);
    FOR_TERMS(k, terms, form) {
        const struct term term = term_of(&in->a, &terms, k, form);
        sum = less_product(sum, term.value, in->of.x[term.column]);
    }

    const double r = value_of(sum), x = in->of.x[i], diagonal = diagonal_of(&in->a, i, form);
    const bool tiny_b = (given != 0) & (fabs(b) < UNDERFLOWING);
    const bool tiny_x = (x != 0) & (diagonal != 0) & (fabs(diagonal * x) < UNDERFLOWING);
    struct row row = row_storing(in->of.r, r);
    add_to_norm(row.total, r);
    row.total[ENERGY] = x * b;
    row.total[TERM_SQUARES] = (diagonal * x) * (diagonal * x);
    row.total[NOISE] = noise_of(sum) + (tiny_b || tiny_x ? DBL_MIN : 0);
    row.total[LARGEST_CHANGE] = fabs(r) * rough_inverse(diagonal > 0 ? diagonal : 1);
    row.total[LARGEST_X] = fabs(x);
    return row;
}

#ifdef __CUDACC__
/* The residual's seven totals take registers. */
UNUSED CONSTANT occupancy occupancy_of(const residual *, int form)
{
    const int uppers = form & UNROLLED_BITS;
    return uppers == ANY ? occupancy{4, false}
           : uppers <= 2 ? occupancy{3, true}
                         : occupancy{2, false};
}
#endif

#define COMPILED_KERNELS MATRIX_KERNELS
