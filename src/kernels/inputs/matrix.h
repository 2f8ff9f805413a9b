/* A symmetric matrix as the kernels see it, in each of its storages. */
#ifndef KERNELS_INPUTS_MATRIX_H
#define KERNELS_INPUTS_MATRIX_H

#include "kernels/portable.h"

/* A form says how a kernel finds a row's neighbours, and is a constant in each compiled loop.
 * It is a count of upper diagonals to unroll, or ANY, plus at most one of the flags. */
enum form {
    ANY = 0,
    MOST_UNROLLED = 13,
    UNROLLED_BITS = 15,
    TABLE = 16,      /* rows come from a table of the few distinct ones */
    ON_CHIP = 32,    /* whole rows lie in a GPU's shared memory */
    SLICED = 64,     /* rows with their column indices */
    NO_MATRIX = 128, /* only the main diagonal is read */
    WRAPPED = 256,   /* a multigrid stencil with a periodic axis */
    INNER = 512      /* beside any of these: the row is far from both ends */
};

/* The inputs of a kernel that has forms begin with this. */
struct shape {
    int form;
    int reach; /* no row looks further than this from itself; 0 if it needs no bounds tests */
};

enum { SLICE = 32, TABLE_ROWS = 256, TABLE_PITCH = 32 };

struct matrix {
    struct shape shape;
    int n;
    const void *diagonal;
    const void *values;

    /* Diagonals: A(i, i + offsets[d]) is values[d * pitch + i], for d = 0 .. uppers. The offsets
     * ascend from 0, and `near` repeats the first of them where an unrolled loop finds them. */
    int uppers;
    int near[MOST_UNROLLED + 1];
    const int *offsets;
    int64_t pitch;

    /* A row table, beside the diagonals: term k of row i is table[kinds[i] * TABLE_PITCH + k]. */
    const uint8_t *kinds;
    const void *table;

    /* Sliced rows: the terms of SLICE rows are interleaved in `values` and `columns`, and padded
     * with zeros to one length. What is left of longer rows lies at `tails`, if there are any. */
    const int *columns;
    const int64_t *slices;
    const int64_t *tails;
};

struct product {
    struct matrix a;
    const void *x;
};

struct vectors {
    const void *x, *y;
    double alpha;
};

/* The totals of SURVEY_ROWS. */
enum {
    ROWS_COUPLED,            /* those with entries off the diagonal */
    ROWS_DIAGONAL_EXPONENTS, /* summed over those rows, for a geometric mean */
    ROWS_COUPLING_EXPONENTS,
    ROWS_FIRST_HOLLOW, /* a zero diagonal entry in a row that has others */
    ROWS_FIRST_EMPTY,
    ROWS_LEAK,    /* some row does not sum to zero */
    ROWS_COUPLING /* the greatest sum of |a_ij| / a_ii over j != i */
};

struct row_kinds {
    struct matrix a;
    unsigned long long *hashes; /* TABLE_ROWS of them, 0 while free */
    uint8_t *kinds;
    double *table;
    int *too_many;
};

#endif
