/* The matrix's row functions: those of its set-up, and the true residual. */
#pragma once

#include "kernels/matrix/analysis.h"
#include "kernels/matrix/binning.h"
#include "kernels/matrix/storing.h"

/* b - Ax as if in twice the precision: the rounding error of every product and sum is carried
 * along (Ogita, Rump and Oishi's Dot2). */
ROW struct row true_residual_row(const struct residual *in, int i, int form)
{
    const double b = scaled(in->of.b->values[i], in->of.b->scale);
    const struct terms terms = terms_of(&in->a, i, form);
    double sum = b, error = 0;
    FOR_TERMS(k, terms, form) {
        const struct term term = term_of(&in->a, &terms, k, form);
        const double x = in->of.x[term.column];
        const double product = -term.value * x;
        const double next = sum + product, taken = next - sum;
        error += ((sum - (next - taken)) + (product - taken)) + fma(-term.value, x, -product);
        sum = next;
    }

    const double r = sum + error, x = in->of.x[i], diagonal = diagonal_of(&in->a, i, form);
    const double magnified = smaller(fabs(r), TINY) * MAGNIFICATION;
    struct row row = row_storing(in->of.r, r);
    row.total[SQUARES] = r * r;
    row.total[MAGNIFIED_SQUARES] = magnified * magnified;
    row.total[ENERGY] = x * b;
    row.total[TERM_SQUARES] = (diagonal * x) * (diagonal * x);
    row.total[LARGEST_CHANGE] = fabs(r) / (diagonal > 0 ? diagonal : 1);
    row.total[LARGEST_X] = fabs(x);
    return row;
}

#define COMPILED_KERNELS MATRIX_KERNELS
