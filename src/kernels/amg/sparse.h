/* The matrices of algebraic multigrid. */
#pragma once

#include "kernels/runtime/step.h"

/* Compressed rows. With blocks of h x w, a row of m entries has h lines of m w values. */
struct sparse {
    int rows;
    int64_t count;
    int64_t *starts;
    int *columns;
    float *values;
    uint32_t *words;                 /* the smoother's copy of blocks, as in codes.h; or NULL */
    int64_t whole_rows, whole_count; /* on all ranks, if it is cut among them; otherwise 0 */
};

enum { CODES_IN_WORD = 4, MOST_WORDS = 2 };

/* The words in each column of a block. */
CONSTANT int words_for(int size)
{
    return (size + CODES_IN_WORD - 1) / CODES_IN_WORD;
}

/* The arrays end in this many zeros, so that the CPU may load whole vectors. */
enum { OVERREAD = 8 };

/* A row of the prolongation P. The row's own aggregate comes first. Slots that are not used repeat
 * it with a weight of 0, and a row with no aggregate has no weight at all. */
enum { WEIGHTS = 4 };
struct __attribute__((aligned(16))) interpolation {
    int column[WEIGHTS];
    float weight[WEIGHTS];
};

/* The unknowns at a node are a part of the form. */
enum { LARGEST_BLOCK = 6 };
#define SIZE(size) ((size)*OWN_FLAG)

CONSTANT int size_in(int form)
{
    const int size = form / OWN_FLAG;
    return size < 1 ? 1 : size < LARGEST_BLOCK ? size : LARGEST_BLOCK;
}

ROW int length_of(const struct sparse *a, int i)
{
    return (int)(a->starts[i + 1] - a->starts[i]);
}

/* Which of the entries of a sorted row is in column j, or -1. */
ROW int find_column(const struct sparse *a, int i, int j)
{
    const int *columns = a->columns + a->starts[i];
    const int length = length_of(a, i);
    int k = 0;
    for (int left = length; left > 1; left -= left / 2)
        k += columns[k + left / 2] <= j ? left / 2 : 0;
    return length > 0 && columns[k] == j ? k : -1;
}

/* Value (r, c) of a block is values[r * pitch + c]. */
struct block {
    float *values;
    int64_t pitch;
};

ROW struct block block_at(const struct sparse *a, int i, int k, int height, int width)
{
    const struct block block = {a->values + (a->starts[i] * height + k) * width,
                                (int64_t)length_of(a, i) * width};
    return block;
}

static inline int64_t rows_in_all(const struct sparse *a)
{
    return a->whole_rows > 0 ? a->whole_rows : a->rows;
}

static inline int64_t count_in_all(const struct sparse *a)
{
    return a->whole_rows > 0 ? a->whole_count : a->count;
}

/* For rows with so many terms to an entry. Their mean on all ranks is a part of the order of sums.
 */
static inline struct shape teams_for(const struct sparse *a, int terms)
{
    const int64_t mean = a->rows > 0 ? count_in_all(a) * terms / rows_in_all(a) : 0;
    return team_shape(a->rows, F32, mean * a->rows, a->starts);
}

static inline struct shape teams_on(const struct sparse *a)
{
    return teams_for(a, 1);
}

static inline struct shape rows_on(const struct sparse *a)
{
    struct shape rows = vector_shape(a->rows, F32);
    rows.row_cost = teams_on(a).row_cost;
    return rows;
}
