/* Smoothing a level of scalars by weighted l1-Jacobi sweeps, their scales, and the last level. */
#pragma once

#include "kernels/amg/chains.h"
#include "kernels/amg/kernels.h"

/* What a sweep makes of one unknown, or its defect. */
ROW float relaxed(const struct relaxation *in, float x, float b, float scale, float product)
{
    if (in->weight == 0)
        return scale > 0 ? b - product : 0;
    return scale > 0 ? fma(in->weight * scale, b - product, x) : -scale * b;
}

ROW struct row relax_from_zero_row(const struct relaxation *in, int i, UNUSED int form)
{
    const float scale = in->m.scale[i];
    return row_storing(in->to, (scale > 0 ? in->weight : -1) * scale * in->b[i]);
}

ROW struct row relax_row(const struct relaxation *in, int i, int form)
{
    const float x = in->x[i], b = in->b[i], scale = in->m.scale[i], row_sum = in->m.row_sums[i];
    const float product = fma(row_sum, x, row_times(&in->m.a, i, in->x, x, form));
    if (own_team(form).lane == 0)
        in->to[i] = relaxed(in, x, b, scale, product);
    return empty_row();
}

ROW float inverse_or_zero(float value)
{
    return value >= FLT_MIN ? 1 / value : 0;
}

/* With the diagonal counted by its size, the smoother is positive whatever rounding has done. */
ROW struct row survey_graph_row(const struct graph_survey *in, int i, int form)
{
    const struct summand values = {VALUES, false, NULL, 0}, sizes = {SIZES, false, NULL, 0};
    const float sum = sum_scalars(&in->m.a, i, values, form);
    const float size = sum_scalars(&in->m.a, i, sizes, form);
    if (own_team(form).lane == 0) {
        const float diagonal = in->m.row_sums[i] - sum, norm = fabs(diagonal) + size;
        in->diagonal[i] = size > 0 ? diagonal : 0; /* a lone row has no part in coarser levels */
        in->norms[i] = norm;
        in->m.scale[i] = size > 0 ? inverse_or_zero(norm) : -inverse_or_zero(diagonal);
    }
    return empty_row();
}

ROW struct row dense_solve_row(const struct dense_solve *in, int i, UNUSED int form)
{
    enum { IN_FLIGHT = 16 };
    double sum = 0;
    for (int first = 0; first < in->n; first += IN_FLIGHT)
        FOR_UNROLLED(int k = 0; k < IN_FLIGHT; k++) {
            const int j = first + k < in->n ? first + k : 0;
            sum = fma(in->inverse[j * in->n + i], first + k < in->n ? (double)in->b[j] : 0, sum);
        }
    return row_storing(in->x, (float)sum);
}
