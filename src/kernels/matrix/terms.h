/* The terms of one row of the matrix, in ascending column order, from any storage. */
#pragma once

#include "kernels/matrix/matrix.h"
#include "kernels/runtime/row.h"

/* Padding, and what lies outside the matrix, is a zero in the row's own column. */
struct term {
    real value;
    int column;
};

struct terms {
    int row, count;
    const real *table_row;
    int width; /* sliced ELL: the terms that lie in the slice, from `start` */
    int64_t start, tail;
};

/* A CPU cannot foresee a row's strided loads, so each row asks for a part of the next slice. */
ROW void prefetch_next_slice(UNUSED const struct matrix *a, UNUSED const struct terms *terms)
{
#ifndef __CUDACC__
    enum { TERMS_IN_LINE = 8 };
    const int lane = terms->row % SLICE;
    const int64_t next = terms->start - lane + (int64_t)terms->width * (SLICE + lane);
    for (int k = 0; k < terms->width; k += TERMS_IN_LINE) {
        __builtin_prefetch(&AT(a->values, next + k));
        __builtin_prefetch(&a->columns[next + k]);
    }
#endif
}

ROW struct terms terms_of(const struct matrix *a, int i, int form)
{
    struct terms terms = EMPTY;
    terms.row = i;
    if (form & TABLE)
        terms.table_row = (const real *)__builtin_assume_aligned(
            &AT(a->table, (size_t)a->kinds[i] * TABLE_PITCH), 16);
    if (form & SLICED) {
        const int64_t start = a->slices[i / SLICE];
        terms.start = start + i % SLICE;
        terms.count = terms.width = (int)((a->slices[i / SLICE + 1] - start) / SLICE);
        prefetch_next_slice(a, &terms);
        if (a->tails) {
            terms.tail = a->tails[i];
            terms.count += (int)(a->tails[i + 1] - terms.tail);
        }
        return terms;
    }
    terms.count = 2 * ((form & UNROLLED_BITS) ? form & UNROLLED_BITS : a->uppers) + 1;
    return terms;
}

ROW int64_t sliced_place(const struct terms *terms, int k)
{
    return k < terms->width ? terms->start + (int64_t)k * SLICE : terms->tail + k - terms->width;
}

ROW struct term sliced_term(const struct matrix *a, const struct terms *terms, int k)
{
    const int64_t at = sliced_place(terms, k);
    const struct term term = {k < terms->count ? AT(a->values, at) : 0,
                              k < terms->count ? a->columns[at] : terms->row};
    return term;
}

/* Below the main diagonal, the value is the mirror's, which lies in the row `column`. */
ROW struct term diagonal_term(const struct matrix *a, const struct terms *terms, int k, int form)
{
    const int i = terms->row, middle = terms->count / 2;
    const int d = k >= terms->count ? 0 : k < middle ? middle - k : k - middle;
    const int distance = !(form & UNROLLED_BITS) ? a->offsets[d] : d == 0 ? 0 : a->near[d];
    const int offset = k < middle ? -distance : distance;
    const bool inside = k == middle || (k < terms->count && within(i, offset, a->n, form));

    struct term term = {0, inside ? i + offset : i};
    if (form & TABLE)
        term.value = terms->table_row[k];
    else if (form & ON_CHIP)
        term.value = AT(a->values, k * (int)a->pitch + i);
    else if (inside)
        term.value = (&AT(a->values, d * a->pitch))[k < middle ? term.column : i];
    return term;
}

/* k may run past the count. */
ROW struct term term_of(const struct matrix *a, const struct terms *terms, int k, int form)
{
    return (form & SLICED) ? sliced_term(a, terms, k) : diagonal_term(a, terms, k, form);
}

/* A GPU takes a row of unknown length eight terms at a time, to have their loads in flight. */
ROW int terms_at_once(int form)
{
    return (form & UNROLLED_BITS) ? 2 * (form & UNROLLED_BITS) + 1 : ON_GPU ? 8 : 1;
}

#define FOR_TERMS(k, terms, form)                                            \
    for (int chunk = 0; chunk < (terms).count; chunk += terms_at_once(form)) \
        FOR_UNROLLED(int k = chunk, left = terms_at_once(form); left > 0; k++, left--)

ROW real diagonal_of(const struct matrix *a, int i, int form)
{
    if (form & TABLE)
        return terms_of(a, i, form).table_row[form & UNROLLED_BITS];
    return AT(a->diagonal, i);
}

/* For set-up, in place of an entry that is not zero. */
ROW void set_diagonal(const struct matrix *a, int i, real value, int form)
{
    const struct terms terms = terms_of(a, i, form);
    ((real *)a->diagonal)[i] = value;
    for (int k = 0; (form & SLICED) && k < terms.count; k++) {
        const struct term term = term_of(a, &terms, k, form);
        if (term.column == i && term.value != 0)
            ((real *)a->values)[sliced_place(&terms, k)] = value;
    }
}

ROW real sum_of_row(const struct matrix *a, int i, int form)
{
    const struct terms terms = terms_of(a, i, form);
    real sum = 0;
    FOR_TERMS(k, terms, form)
        sum += term_of(a, &terms, k, form).value;
    return sum;
}

/* A row's sum at the level of rounding is meant to be zero. */
ROW bool vanishes(double sum, double diagonal)
{
    return fabs(sum) <= VANISHING_SUM * diagonal;
}

ROW real add_terms_to(real sum, const struct matrix *a, const struct terms *terms, const void *v,
                      int form)
{
    FOR_TERMS(k, *terms, form) {
        const struct term term = term_of(a, terms, k, form);
        sum = fma(term.value, AT(v, term.column), sum);
    }
    return sum;
}

#ifdef __CUDACC__
/* One lane would wait for each load of a long tail in turn. So all the lanes of the warp load it,
 * and hand the terms round in their order. */
[[maybe_unused]] static __device__ __noinline__ real add_tail(real sum, const real *values,
                                                              const int *columns, int count,
                                                              const real *v)
{
    enum { IN_FLIGHT = 4 };
    FOR_ROLLED(int first = 0; first < count; first += IN_FLIGHT * WARP) {
        real value[IN_FLIGHT], x[IN_FLIGHT];
        FOR_UNROLLED(int u = 0; u < IN_FLIGHT; u++) {
            const int k = first + u * WARP + threadIdx.x % WARP;
            value[u] = k < count ? values[k] : 0;
            x[u] = k < count ? v[columns[k]] : 0;
        }
        FOR_UNROLLED(int u = 0; u < IN_FLIGHT; u++)
            _Pragma("unroll 8") for (int lane = 0; lane < WARP; lane++) sum =
                fma(__shfl_sync(~0U, value[u], lane), __shfl_sync(~0U, x[u], lane), sum);
    }
    return sum;
}

ROW bool has_long_tail(const struct terms *terms)
{
    return terms->count - terms->width > 2 * LONG_ROW;
}

ROW real product_with_tails(const struct matrix *a, struct terms terms, const void *v, int form)
{
    const int tail = terms.count - terms.width;
    const bool is_long = has_long_tail(&terms);
    terms.count = is_long ? terms.width : terms.count;
    real sum = add_terms_to(0, a, &terms, v, form);
    for (unsigned left = __ballot_sync(~0U, is_long); left; left &= left - 1) {
        const int owner = __ffs(left) - 1;
        const int64_t at = __shfl_sync(~0U, terms.tail, owner);
        const real whole = add_tail(sum, &AT(a->values, at), &a->columns[at],
                                    __shfl_sync(~0U, tail, owner), (const real *)v);
        sum = threadIdx.x % WARP == owner ? whole : sum;
    }
    return sum;
}
#endif

/* Row i of A v: one chain of fma, from zero. */
ROW real row_product(const struct matrix *a, const void *v, int i, int form)
{
    const struct terms terms = terms_of(a, i, form);
#ifdef __CUDACC__
    if ((form & SLICED) && a->tails && __activemask() == ~0U)
        return product_with_tails(a, terms, v, form);
#endif
    return add_terms_to(0, a, &terms, v, form);
}
