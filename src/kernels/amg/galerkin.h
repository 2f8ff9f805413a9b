/* What the coarse matrix P'AP needs beyond the products of product.h: symmetry, and its blocks. */
#pragma once

#include "kernels/amg/transfer.h"

/* Of each pair, the entry in the row with the lesser bound is the more accurate, and stands. */
ROW bool stands(const float *bounds, int i, int j)
{
    return bounds[i] < bounds[j] || (bounds[i] == bounds[j] && i < j);
}

/* A ghost's row is empty. */
ROW struct row symmetrise_row(const struct sparse_product *in, int i, int form)
{
    const struct sparse *a = &in->out;
    FOR_PLACES(at, a->starts[i], a->starts[i + 1], own_team(form)) {
        const int j = a->columns[at];
        if (j == i)
            a->values[at] = 0;
        else if (stands(in->bounds, i, j) && length_of(a, j) > 0)
            a->values[a->starts[j] + find_column(a, j, i)] = a->values[at];
    }
    return empty_row();
}

/* Both have as many entries. */
ROW struct row compare_patterns_row(const struct patterns *in, int i, int form)
{
    bool differ = in->now.starts[i] != in->before.starts[i];
    FOR_PLACES(at, in->now.starts[i], in->now.starts[i + 1], own_team(form))
        differ |= in->now.columns[at] != in->before.columns[at];
    struct row row = empty_row();
    row.total[PATTERNS_DIFFER] = differ;
    return row;
}

#define FOR_BLOCK(r, c, size)                \
    FOR_UNROLLED(int r = 0; r < (size); r++) \
        FOR_UNROLLED(int c = 0; c < (size); c++)

/* A lane makes a whole block of AP, each value as one chain over the row of A. */
ROW struct row blocks_by_p_row(const struct block_product *in, int i, int form)
{
    const int size = size_in(form), fine_size = in->p.fine_size, length = length_of(&in->a, i);
    FOR_LANES(entry, 0, length_of(&in->ap, i), own_team(form)) {
        const int aggregate = in->ap.columns[in->ap.starts[i] + entry];
        float sum[LARGEST_BLOCK][LARGEST_BLOCK] = EMPTY;
        for (int k = 0; k < length; k++) {
            const int j = in->a.columns[in->a.starts[i] + k];
            const struct interpolation p = in->p.rows[j];
            float weight = 0;
            FOR_UNROLLED(int s = 0; s < WEIGHTS; s++)
                weight += p.column[s] == aggregate ? p.weight[s] : 0;
            if (weight == 0)
                continue;
            const struct arm arm = arm_of(&in->p, j, aggregate, size);
            const struct block a = block_at(&in->a, i, k, fine_size, fine_size);
            FOR_UNROLLED(int r = 0; r < size; r++)
                if (r < fine_size) {
                    float line[LARGEST_BLOCK];
                    gather_force(line, a.values + r * a.pitch, 1, fine_size, arm, size);
                    FOR_UNROLLED(int c = 0; c < size; c++)
                        sum[r][c] = fma(weight, line[c], sum[r][c]);
                }
        }
        const struct block out = block_at(&in->ap, i, entry, fine_size, size);
        FOR_BLOCK(r, c, size)
            if (r < fine_size)
                out.values[r * out.pitch + c] = sum[r][c];
    }
    return empty_row();
}

/* The same for P'(AP), from the diagonal on. The mirrors are copies. */
ROW struct row coarse_blocks_row(const struct block_product *in, int i, int form)
{
    const struct sparse *t = &in->p.transpose, *coarse = &in->coarse;
    const int size = size_in(form), fine_size = in->p.fine_size;
    if (length_of(coarse, i) == 0)
        return empty_row();
    FOR_LANES(entry, find_column(coarse, i, i), length_of(coarse, i), own_team(form)) {
        const int j = coarse->columns[coarse->starts[i] + entry];
        float sum[LARGEST_BLOCK][LARGEST_BLOCK] = EMPTY;
        for (int64_t at = t->starts[i]; at < t->starts[i + 1]; at++) {
            const int node = t->columns[at], k = find_column(&in->ap, node, j);
            if (k < 0)
                continue;
            const struct arm arm = arm_of(&in->p, node, i, size);
            const struct block ap = block_at(&in->ap, node, k, fine_size, size);
            FOR_UNROLLED(int c = 0; c < size; c++) {
                float column[LARGEST_BLOCK];
                gather_force(column, ap.values + c, ap.pitch, fine_size, arm, size);
                FOR_UNROLLED(int r = 0; r < size; r++)
                    sum[r][c] = fma(t->values[at], column[r], sum[r][c]);
            }
        }
        const struct block out = block_at(coarse, i, entry, size, size);
        const struct block mirror = block_at(coarse, j, find_column(coarse, j, i), size, size);
        FOR_BLOCK(r, c, size)
            if (j != i || r <= c) {
                out.values[r * out.pitch + c] = sum[r][c];
                if (mirror.pitch > 0)
                    mirror.values[c * mirror.pitch + r] = sum[r][c];
            }
    }
    return empty_row();
}
