/* Sums over a sparse row, in an order that does not depend on the team. Term t goes to chain t mod
 * 8, and the chains are folded by halves. Where a whole warp takes the row, there are 32 chains. */
#pragma once

#include <string.h>

#include "kernels/amg/codes.h"
#include "kernels/runtime/team.h"

enum { CHAINS = USUAL_LANES };

/* What stands for a_ij: itself, its size, or its code. */
enum entries { VALUES, SIZES, CODES };

/* The term of an entry a_ij. All but x and the centre are constants. */
struct summand {
    enum entries entries;
    bool times_x; /* by x_j - centre */
    const float *x;
    float centre;
};

/* A row is some lines of 32-bit words, each a float or else codes, with one word for each term. */
ROW int lines_of(struct summand of, int size)
{
    return of.entries == CODES ? words_for(size) : size;
}

ROW const uint32_t *first_line(const struct sparse *a, int i, struct summand of, int size)
{
    const uint32_t *words = of.entries == CODES ? a->words : (const uint32_t *)a->values;
    return words + a->starts[i] * size * lines_of(of, size);
}

/* Folds the chains, of which each lane holds `own`. Every lane gets the sum, and never -0. The
 * kernel's teams must be IN_STEP, or whole warps. */
ROW float fold_chains(float *chains, int own, struct team team)
{
    FOR_UNROLLED(int half = own / 2; half > 0; half /= 2)
        FOR_UNROLLED(int c = 0; c < half; c++)
            chains[c] += chains[c + half];
    float sum = chains[0];
    team.in_step = true;
    FOR_HALVES(half, team)
        sum += FROM_LANE(sum, team.lane ^ half, team);
    return sum + 0.0F;
}

#ifdef __CUDACC__

enum { MOST_IN_FLIGHT = 12 };

/* Or the compiler works the address out afresh for each load. */
template <class T> ROW const T *held_in_register(const T *pointer)
{
    asm("" : "+l"(pointer));
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}

/* Line r of a block's column. */
ROW float entry_in(const uint32_t *words, int r, struct summand of)
{
    if (of.entries == CODES)
        return float_of(SMALL_FLOAT(int32_t, words[r / CODES_IN_WORD], r)) * CODE_UNIT;
    return of.entries == SIZES ? fabs(float_of(words[r])) : float_of(words[r]);
}

/* One sum for each line of row i's blocks. */
ROW void sum_row(const struct sparse *a, int i, struct summand of, int form, float *sums)
{
    const struct team team = own_team(form);
    const int size = size_in(form), terms = length_of(a, i) * size;
    const int own = team.lanes < CHAINS ? CHAINS / team.lanes : 1;
    const int in_flight = size > 1 ? 4 : team.lanes == WARP ? MOST_IN_FLIGHT : CHAINS;
    const int *columns = a->columns + a->starts[i];
    const uint32_t *line = first_line(a, i, of, size);

    float chains[LARGEST_BLOCK][CHAINS] = EMPTY;
    FOR_ROLLED(int first = team.lane; first < terms; first += in_flight * team.lanes) {
        const int *own_columns = held_in_register(columns + (size == 1 ? first : 0));
        const uint32_t *own_words = held_in_register(line + first);
        int column[MOST_IN_FLIGHT];
        uint32_t words[MOST_IN_FLIGHT][LARGEST_BLOCK];
        FOR_UNROLLED(int u = 0; u < in_flight; u++) {
            const int ahead = u * team.lanes;
            const unsigned t = first + ahead;
            const bool inside = ahead < terms - first;
            FOR_UNROLLED(int r = 0; r < lines_of(of, size); r++)
                words[u][r] = inside ? (own_words + (int64_t)r * terms)[ahead] : 0;
            column[u] = !of.times_x || !inside ? -1
                        : size == 1            ? own_columns[ahead]
                                               : (int)(own_columns[t / size] * size + t % size);
        }
        FOR_UNROLLED(int u = 0; u < in_flight; u++) {
            const float x = !of.times_x ? 1 : (column[u] < 0 ? 0 : of.x[column[u]]) - of.centre;
            FOR_UNROLLED(int r = 0; r < size; r++)
                chains[r][u % own] += entry_in(words[u], r, of) * x;
        }
    }
    FOR_UNROLLED(int r = 0; r < size; r++)
        sums[r] = fold_chains(chains[r], own, team);
}

#else

typedef float floats __attribute__((vector_size(CHAINS * sizeof(float))));
typedef int32_t masks __attribute__((vector_size(CHAINS * sizeof(float))));
typedef uint32_t word_vector __attribute__((vector_size(CHAINS * sizeof(float))));

enum { AHEAD = 512 }; /* values, which the processor is slow to fetch of its own accord */

/* Line r of some columns of blocks. */
ROW void load_entries(floats *entries, const uint32_t *line, int terms, int r, struct summand of)
{
    word_vector words;
    line += (int64_t)(of.entries == CODES ? r / CODES_IN_WORD : r) * terms;
    memcpy(&words, line, sizeof words);
    __builtin_prefetch(line + AHEAD);
    *entries = of.entries == CODES ? (floats)SMALL_FLOAT(masks, words, r) * CODE_UNIT
                                   : (floats)(of.entries == SIZES ? words & INT32_MAX : words);
}

/* Eight masks, of which the first `count` are set. */
ROW const int32_t *terms_inside(int count)
{
    static const int32_t window[2 * CHAINS] = {-1, -1, -1, -1, -1, -1, -1, -1};
    return &window[count < CHAINS ? CHAINS - count : 0];
}

/* Each eight terms of a row, which begin `skipped` terms after the start of block k. That is a
 * constant, which saves the divisions. */
#define FOR_EIGHTS(k, skipped, length, size)                                        \
    for (int k = 0, blocks = (length); k < blocks; k += CHAINS)                     \
        FOR_UNROLLED(int skipped = 0; skipped < CHAINS * (size); skipped += CHAINS) \
            if (skipped < (blocks - k) * (size))

/* Adds eight terms to the chains of each line. Terms past the row's end are masked. */
ROW void add_terms(const struct sparse *a, int i, struct summand of, int size, int k, int skipped,
                   floats *chains)
{
    const int terms = length_of(a, i) * size, t = k * size + skipped;
    const int *columns = a->columns + a->starts[i] + k;
    const uint32_t *line = first_line(a, i, of, size) + t;
    masks inside;
    memcpy(&inside, terms_inside(terms - t), sizeof inside);

    __builtin_prefetch(columns + AHEAD);
#define X(c) of.x[(size_t)columns[(skipped + (c)) / size] * size + (skipped + (c)) % size]
    floats x = {1, 1, 1, 1, 1, 1, 1, 1};
    if (of.times_x)
        x = (floats){X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7)} - of.centre;
#undef X
    x = (floats)((masks)x & inside);
    FOR_UNROLLED(int r = 0; r < size; r++) {
        floats entries;
        load_entries(&entries, line, terms, r, of);
        chains[r] += entries * x;
    }
}

/* The row's terms go round `parts` sets of eight chains. */
ROW void add_row(const struct sparse *a, int i, struct summand of, int size, int parts,
                 floats (*chains)[LARGEST_BLOCK])
{
    FOR_EIGHTS(k, skipped, length_of(a, i), size)
        add_terms(a, i, of, size, k, skipped,
                  chains[(unsigned)(k * size + skipped) / CHAINS % parts]);
}

ROW void sum_row(const struct sparse *a, int i, struct summand of, int form, float *sums)
{
    typedef float four __attribute__((vector_size(4 * sizeof(float))));
    const int size = size_in(form);
    floats chains[LARGEST_BLOCK] = {{0}};
    if ((form & WHOLE_WARP) || __builtin_expect(length_of(a, i) > LONG_ROW, 0)) {
        floats parts[WARP / CHAINS][LARGEST_BLOCK] = {{{0}}};
        add_row(a, i, of, size, WARP / CHAINS, parts);
        FOR_UNROLLED(int r = 0; r < size; r++)
            chains[r] = (parts[0][r] + parts[2][r]) + (parts[1][r] + parts[3][r]);
    } else {
        add_row(a, i, of, size, 1, &chains);
    }
    FOR_UNROLLED(int r = 0; r < size; r++) {
        const floats c = chains[r];
        const four half = (four){c[0], c[1], c[2], c[3]} + (four){c[4], c[5], c[6], c[7]};
        const four quarter = half + (four){half[2], half[3], half[2], half[3]};
        sums[r] = (quarter[0] + quarter[1]) + 0.0F;
    }
}

#endif

/* In a matrix with no blocks. */
ROW float sum_scalars(const struct sparse *a, int i, struct summand of, int form)
{
    float sum = 0;
    sum_row(a, i, of, form % OWN_FLAG, &sum);
    return sum;
}

/* The sum of a_ij (x_j - centre). */
ROW float row_times(const struct sparse *a, int i, const float *x, float centre, int form)
{
    const struct summand of = {VALUES, true, x, centre};
    return sum_scalars(a, i, of, form);
}
