/* The caller's matrix, in the caller's form, on its way into our storage. */
#ifndef KERNELS_INPUTS_SOURCE_H
#define KERNELS_INPUTS_SOURCE_H

#include "kernels/portable.h"

/* A(j - offset, j) is values[start + j * stride]. */
struct source_diagonal {
    int64_t start;
    int64_t offset;
};

struct source {
    int n;
    bool single;       /* the values are floats */
    bool upper, lower; /* the triangles that count */
    const void *values;

    /* Either diagonals, in ascending order ... */
    const struct source_diagonal *diagonals;
    int count, width;
    int64_t stride;

    /* ... or compressed rows. */
    const void *pointers, *columns;
    bool wide_pointers, wide_columns;
    int base;
    int64_t entries;
};

struct fault {
    int column;
    double value, mirror;
};

struct inspection {
    struct source source;
    double tolerance;
    uint8_t *offset_used;
    int first_diagonal, end_diagonal; /* the part of a source of diagonals to look at */
    /* To learn what is wrong with a row, inspect it alone. */
    int first_row;
    struct fault *not_finite, *asymmetric;
};

/* The totals of INSPECT_ENTRIES and INSPECT_DIAGONAL. */
enum {
    ENTRIES_NONZERO, /* off the diagonal, in the symmetric matrix */
    ENTRIES_ABOVE,
    ENTRIES_BELOW,
    ENTRIES_FIRST_NOT_FINITE,
    ENTRIES_FIRST_ASYMMETRIC,
    ENTRIES_ROUGH, /* some pair differs by more than STRICT_SYMMETRY */
    ENTRIES_LARGEST,
    ENTRIES_REACH
};
enum { DIAGONAL_NONZERO, DIAGONAL_FIRST_POSITIVE, DIAGONAL_FIRST_NEGATIVE, DIAGONAL_TINIEST };

/* DIAGONAL_TINIEST is this less the exponent, so that a maximum finds it. */
enum { EXPONENT_CEILING = 1024 };

#define STRICT_SYMMETRY 1e-12
#define FLOAT_SYMMETRY 1e-6

struct storing {
    struct source source;
    struct power scale;
    int first, end, uppers; /* diagonals from first up to end are stored */
    const int *offsets;
    int64_t pitch;
    double *values;
};

/* The arrays of sliced rows, as in struct matrix, and the length of each row. */
struct slicing {
    struct source source;
    struct power scale;
    int *lengths;
    const int64_t *slices, *tails;
    int *columns;
    double *values, *diagonal;
};

#endif
