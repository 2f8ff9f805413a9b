/* A symmetric matrix as the kernels see it, in each of its storages. */
#pragma once

#include "kernels/runtime/step.h"

enum { SLICE = 32, TABLE_ROWS = 256, TABLE_PITCH = 32 };

/* Rounding to six digits leaves a row's sum well below this share of its diagonal entry. A greater
 * sum grounds the row: it ties its unknown to a level, as a fixed boundary does. */
#define SLIGHT_SUM 0x1p-13
#define VANISHING_SUM 0x1p-48  /* a sum up to this share is zero as it stands */
#define ASSEMBLY_SHARE 0x1p-44 /* what assembling in double may leave */

struct matrix {
    struct shape shape; /* of a step over all its rows; `real` is also the type of its values */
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

    /* Sliced ELL: the terms of SLICE rows are interleaved in `values` and `columns`, and padded
     * with zeros to one length. What is left of longer rows lies at `tails`, if there are any. */
    const int *columns;
    const int64_t *slices;
    const int64_t *tails;
};

/* The forms for which kernels on a matrix are compiled, each with these flags. */
#define GENERAL_FORMS(F, flags) F(ANY | flags) F(SLICED | flags)
#define SHORT_BANDS(F, flags) F(1 | flags) F(2 | flags) F(3 | flags) F(4 | flags)
#define SHORT_TABLES(F, flags) F(TABLE | 2 | flags) F(TABLE | 3 | flags) F(TABLE | 4 | flags)
#define ANY_STORAGE(F) GENERAL_FORMS(F, 0)
#define STORED_FORMS(F) GENERAL_FORMS(F, 0) SHORT_BANDS(F, 0) F(13)
#define PRODUCT_FORMS(F) STORED_FORMS(F) SHORT_TABLES(F, 0) F(TABLE | 13)
