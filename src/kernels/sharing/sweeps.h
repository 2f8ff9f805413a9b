/* Algebraic multigrid's passes over a level, for each vector. The sums are those of amg/chains.h.
 */
#pragma once

#include "kernels/amg/block_smoother.h"
#include "kernels/sharing/bundle.h"

/* For each line of a row of blocks, and each vector. With one unknown at a node, the terms of these
 * sums are a_ij (x_j - x_i). */
typedef float line_sums[LARGEST_BLOCK][SHARERS];

#ifdef __CUDACC__

/* A lane takes one chain. */
ROW void sum_rows(const struct sparse *a, int i, enum entries kind, const struct bundle *x,
                  int form, line_sums sums)
{
    const struct team team = own_team(form);
    const struct summand of = {kind, true, NULL, 0};
    const int size = size_in(form);
    const unsigned terms = length_of(a, i) * size;
    const int *columns = a->columns + a->starts[i];
    const uint32_t *line = first_line(a, i, of, size);
    float centres[SHARERS], chains[LARGEST_BLOCK][SHARERS] = EMPTY;
    FOR_SHARERS(k)
        centres[k] = size == 1 ? entry_of(x, k, i) : 0;
#pragma unroll 2
    FOR_LANES_AS(unsigned, t, 0, terms, team) {
        const int j = (int)(columns[t / size] * size + t % size);
        uint32_t words[LARGEST_BLOCK];
        FOR_UNROLLED(int r = 0; r < lines_of(of, size); r++)
            words[r] = line[(int64_t)r * terms + t];
        FOR_UNROLLED(int r = 0; r < size; r++)
            FOR_SHARERS(k)
                chains[r][k] += entry_in(words, r, of) * (entry_of(x, k, j) - centres[k]);
    }
    FOR_UNROLLED(int r = 0; r < size; r++)
        FOR_SHARERS(k) {
            FOR_HALVES(half, team)
                chains[r][k] += FROM_LANE(chains[r][k], team.lane ^ half, team);
            sums[r][k] = chains[r][k];
        }
}

#else

_Static_assert(sizeof(floats) == SHARERS * sizeof(float), "a vector holds one value of each");

/* As add_terms, but each of the eight chains is itself a vector. */
ROW void add_shared_terms(const struct sparse *a, int i, struct summand of, const floats *x,
                          int size, int k, int skipped, floats (*chains)[CHAINS])
{
    const int terms = length_of(a, i) * size, t = k * size + skipped;
    const int *columns = a->columns + a->starts[i] + k;
    const floats zero = {0}, centre = size == 1 ? x[i] : zero;
    masks inside;
    memcpy(&inside, terms_inside(terms - t), sizeof inside);
    floats entries[LARGEST_BLOCK];
    FOR_UNROLLED(int r = 0; r < size; r++) {
        load_entries(&entries[r], first_line(a, i, of, size) + t, terms, r, of);
        entries[r] = (floats)((masks)entries[r] & inside);
    }
    __asm__("" : "+m"(entries)); /* spreading one over a vector is then a load, and no shuffle */
    FOR_UNROLLED(int c = 0; c < CHAINS; c++) {
        const floats along = x[(size_t)columns[(skipped + c) / size] * size + (skipped + c) % size];
        FOR_UNROLLED(int r = 0; r < size; r++)
            chains[r][c] += entries[r][c] * (along - centre);
    }
}

/* Eight vectors outgrow the cache, so each row asks for what one a little further on will read. */
ROW void prefetch_neighbours(const struct sparse *a, int i, const floats *x, int size)
{
    enum { ROWS_AHEAD = 2, IN_LINE = 2 };
    const int row = i + ROWS_AHEAD < a->rows ? i + ROWS_AHEAD : i;
    for (int64_t at = a->starts[row]; at < a->starts[row + 1]; at++)
        FOR_UNROLLED(int c = 0; c < size; c += IN_LINE)
            __builtin_prefetch(&x[(size_t)a->columns[at] * size + c]);
}

ROW void sum_in_parts(const struct sparse *a, int i, struct summand of, const floats *x, int size,
                      int parts, line_sums sums)
{
    floats chains[WARP / CHAINS * LARGEST_BLOCK][CHAINS]; /* for each part, and in it each line */
    FOR_UNROLLED(int line = 0; line < parts * LARGEST_BLOCK; line++)
        FOR_UNROLLED(int c = 0; c < CHAINS; c++)
            chains[line][c] = (floats){0};
    FOR_EIGHTS(k, skipped, length_of(a, i), size)
        add_shared_terms(a, i, of, x, size, k, skipped,
                         chains + (size_t)(k * size + skipped) / CHAINS % parts * size);

    FOR_UNROLLED(int r = 0; r < size; r++) {
        floats *c = chains[r];
        if (parts > 1)
            FOR_UNROLLED(int k = 0; k < CHAINS; k++)
                c[k] = (c[k] + chains[2 * size + r][k]) +
                       (chains[size + r][k] + chains[3 * size + r][k]);
        const floats sum = ((c[0] + c[4]) + (c[2] + c[6])) + ((c[1] + c[5]) + (c[3] + c[7]));
        memcpy(sums[r], &sum, sizeof sum);
    }
}

ROW void sum_rows(const struct sparse *a, int i, enum entries kind, const struct bundle *x,
                  int form, line_sums sums)
{
    const struct summand of = {kind, true, NULL, 0};
    prefetch_neighbours(a, i, x->interleaved, size_in(form));
    if ((form & WHOLE_WARP) || __builtin_expect(length_of(a, i) > LONG_ROW, 0))
        sum_in_parts(a, i, of, x->interleaved, size_in(form), WARP / CHAINS, sums);
    else
        sum_in_parts(a, i, of, x->interleaved, size_in(form), 1, sums);
}

#endif

/* A CPU follows only so many arrays by itself. The rows ask for those of each vector by turns. */
ROW void prefetch_vectors(UNUSED const struct shared_smoothing *in, UNUSED int node,
                          UNUSED int size)
{
#ifndef __CUDACC__
    const struct block_smoothing *own = &in->each[node % SHARERS];
    FOR_UNROLLED(int line = 0; line < (size + 1) / 2; line++) {
        const int64_t i = (int64_t)(node + 2 * SHARERS) * size + line * 16;
        __builtin_prefetch(own->b + i);
        __builtin_prefetch(own->x + i);
        __builtin_prefetch(own->u + i);
    }
#endif
}

ROW float sum_for(line_sums sums, int r, int k)
{
    return (ON_GPU ? line_of(sums[r], k, SHARERS) : sums[r][k]) + 0.0F;
}

ROW struct row shared_relax_row(const struct shared_relaxation *in, int i, int form)
{
    const struct level_matrix *m = &in->each->m;
    line_sums sums;
    sum_rows(&m->a, i, VALUES, &in->x, form, sums);
    FOR_LANES(k, 0, in->x.count, own_team(form)) {
        const struct relaxation *own = &in->each[k];
        const float product = fma(m->row_sums[i], own->x[i], sum_for(sums, 0, k));
        own->to[i] = relaxed(in->each, own->x[i], own->b[i], m->scale[i], product);
    }
    return empty_row();
}

ROW struct row shared_defect_row(const struct shared_smoothing *in, int node, int form)
{
    const int size = size_in(form);
    prefetch_vectors(in, node, size);
    line_sums sums;
    sum_rows(&in->each->m.a, node, VALUES, &in->x, form, sums);
    FOR_LANES(k, 0, in->x.count, own_team(form))
        FOR_UNROLLED(int r = 0; r < size; r++)
            store_defect(&in->each[k], node * size + r, sum_for(sums, r, k));
    return empty_row();
}

ROW struct row shared_smooth_row(const struct shared_smoothing *in, int node, int form)
{
    const int size = size_in(form);
    prefetch_vectors(in, node, size);
    line_sums sums;
    sum_rows(&in->each->m.a, node, CODES, &in->x, form, sums);
    FOR_LANES(k, 0, in->x.count, own_team(form))
        FOR_UNROLLED(int r = 0; r < size; r++)
            store_smoothed(&in->each[k], node * size + r, sum_for(sums, r, k));
    return empty_row();
}
