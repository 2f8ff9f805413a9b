/* The smoother of a level of blocks. With S the diagonal matrix of its scales and N = S A S, two
 * l1-Jacobi sweeps add
 *
 *     S (w1 + w2 - w1 w2 N) u,    where u = S (b - A x),
 *
 * to x. An error in N changes the smoother a little, but not the system that it works on. So N is
 * held in the 8 bits of codes.h, whatever the matrix. */
#pragma once

#include "kernels/amg/relaxation.h"
#include "kernels/multigrid/chebyshev.h"

/* sums[r], in a way that leaves a GPU's sums in their registers. */
ROW float line_of(const float *sums, int r, int size)
{
    float sum = sums[0];
    FOR_UNROLLED(int other = 1; other < size; other++)
        sum = other == r ? sums[other] : sum;
    return sum;
}

/* to = diag(A)^-1/2 */
ROW struct row block_units_row(const struct relaxation *in, int i, int form)
{
    const int size = size_in(form), node = i / size, k = find_column(&in->m.a, node, node);
    const struct block block = block_at(&in->m.a, node, k, size, size);
    const float diagonal = k < 0 ? 0 : block.values[i % size * (block.pitch + 1)];
    return row_storing(in->to, sqrt(inverse_or_zero(diagonal)));
}

/* The l1 norms are those of A scaled to a unit diagonal, by x from above, as kinds differ in their
 * units. A scale is its row's norm to the power -1/2. */
ROW struct row block_scale_row(const struct relaxation *in, int node, int form)
{
    const int size = size_in(form);
    const struct summand of = {SIZES, true, in->x, 0};
    float norms[LARGEST_BLOCK] = EMPTY;
    sum_row(&in->m.a, node, of, form, norms);
    FOR_LANES(r, 0, size, own_team(form)) {
        const int i = node * size + r;
        if (in->x[i] > 0)
            in->m.scale[i] = sqrt(in->x[i] / line_of(norms, r, size));
    }
    return empty_row();
}

ROW float scale_in_n(const struct level_matrix *m, int i)
{
    return m->scale[i] > 0 ? m->scale[i] : 0;
}

/* Each entry is multiplied by the product of both scales, so that N is symmetric to the bit. */
ROW struct row encode_row(const struct level_matrix *m, int node, int form)
{
    const struct sparse *a = &m->a;
    const int size = size_in(form), terms = length_of(a, node) * size;
    const int *columns = a->columns + a->starts[node];
    const float *values = a->values + a->starts[node] * size * size;
    uint32_t *words = a->words + a->starts[node] * size * words_for(size);
    float scales[LARGEST_BLOCK] = EMPTY;
    FOR_UNROLLED(int r = 0; r < size; r++)
        scales[r] = scale_in_n(m, node * size + r);
    FOR_LANES(t, 0, terms, own_team(form)) {
        const float scale = scale_in_n(m, columns[t / size] * size + t % size);
        uint32_t word[MOST_WORDS] = EMPTY;
        FOR_UNROLLED(int r = 0; r < size; r++)
            word[r / CODES_IN_WORD] |=
                encoded(values[(int64_t)r * terms + t] * (scales[r] * scale), r);
        FOR_UNROLLED(int w = 0; w < words_for(size); w++)
            words[(int64_t)w * terms + t] = word[w];
    }
    return empty_row();
}

/* u for x = 0. */
ROW struct row scale_b_row(const struct block_smoothing *in, int i, UNUSED int form)
{
    return row_storing(in->u, fabs(in->m.scale[i]) * in->b[i]);
}

ROW void store_defect(const struct block_smoothing *in, int i, float product)
{
    const float b = in->b[i], scale = in->m.scale[i], defect = b - product;
    in->u[i] = in->unscaled ? (scale > 0 ? defect : 0) : scale > 0 ? scale * defect : -scale * b;
}

ROW struct row block_defect_row(const struct block_smoothing *in, int node, int form)
{
    const int size = size_in(form);
    const struct summand of = {VALUES, true, in->x, 0};
    float products[LARGEST_BLOCK] = EMPTY;
    sum_row(&in->m.a, node, of, form, products);
    FOR_LANES(r, 0, size, own_team(form))
        store_defect(in, node * size + r, line_of(products, r, size));
    return empty_row();
}

/* `product` is that of N and u. At an unknown that is solved where it is, u is the answer. */
ROW void store_smoothed(const struct block_smoothing *in, int i, float product)
{
    const float x = in->from_zero ? 0 : in->x[i], scale = in->m.scale[i], u = in->u[i];
    const float both = (FIRST_WEIGHT + SECOND_WEIGHT) * u;
    in->x[i] = scale > 0 ? fma(scale, fma(-FIRST_WEIGHT * SECOND_WEIGHT, product, both), x) : u;
}

ROW struct row smooth_blocks_row(const struct block_smoothing *in, int node, int form)
{
    const int size = size_in(form);
    const struct summand of = {CODES, true, in->u, 0};
    float products[LARGEST_BLOCK] = EMPTY;
    sum_row(&in->m.a, node, of, form, products);
    FOR_LANES(r, 0, size, own_team(form))
        store_smoothed(in, node * size + r, line_of(products, r, size));
    return empty_row();
}
