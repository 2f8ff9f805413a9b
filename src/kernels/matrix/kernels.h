/* The kernels that check the caller's matrix, store it and learn about it, all in double. */
#pragma once

#include "kernels/matrix/matrix.h"
#include "kernels/matrix/residual.h"
#include "kernels/matrix/source.h"

struct fault {
    int column;
    double value, mirror;
};

struct validation {
    struct source source;
    double tolerance;
    uint8_t *offset_used;
    int first_diagonal, end_diagonal; /* the part of a source of diagonals to look at */
    /* To learn what is wrong with a row, check it alone. */
    int first_row;
    struct fault *not_finite, *asymmetric;
};

/* The totals of CHECK_INDICES, CHECK_ENTRIES and CHECK_DIAGONAL. */
enum { FIRST_NOT_CANONICAL };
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

/* The arrays of sliced ELL, as in struct matrix, and the length of each row. */
struct slicing {
    struct source source;
    struct power scale;
    int *lengths;
    const int64_t *slices, *tails;
    int *columns;
    double *values, *diagonal;
};

/* The total of COUNT_TERMS: an entry has no mirror, so some other row is longer than it looks. */
enum { MIRROR_MISSING };

/* The totals of SURVEY_ROWS. */
enum {
    ROWS_COUPLED,            /* those with entries off the diagonal */
    ROWS_DIAGONAL_EXPONENTS, /* summed over those rows, for a geometric mean */
    ROWS_COUPLING_EXPONENTS,
    ROWS_FIRST_ZERO_DIAGONAL, /* in a row that has other entries */
    ROWS_FIRST_EMPTY,
    ROWS_NONZERO_SUM, /* some row does not sum to zero */
    ROWS_COUPLING     /* the greatest sum of |a_ij| / a_ii over j != i */
};

struct row_kinds {
    struct matrix a;
    unsigned long long *hashes; /* TABLE_ROWS of them, 0 while free */
    uint8_t *kinds;
    double *table;
    int *too_many;
};

struct residual {
    struct matrix a;
    struct residual_vectors of;
};

#define TABLED_FORMS(F) F(ANY) F(2) F(3) F(4) F(13)

// clang-format off
#define MATRIX_KERNELS(KERNEL)                                                                     \
    KERNEL(CHECK_INDICES,   check_indices_row,   validation, ONE_FORM, MAXIMA(FIRST_NOT_CANONICAL))\
    KERNEL(CHECK_ENTRIES,   check_entries_row,   validation, ONE_FORM,                             \
           SUMS(ENTRIES_NONZERO, ENTRIES_ABOVE, ENTRIES_BELOW) |                                   \
           MAXIMA(ENTRIES_FIRST_NOT_FINITE, ENTRIES_FIRST_ASYMMETRIC, ENTRIES_ROUGH,               \
                  ENTRIES_LARGEST, ENTRIES_REACH))                                                 \
    KERNEL(CHECK_DIAGONAL,  check_diagonal_row,  validation, ONE_FORM,                             \
           PURE | SUMS(DIAGONAL_NONZERO) |                                                         \
           MAXIMA(DIAGONAL_FIRST_POSITIVE, DIAGONAL_FIRST_NEGATIVE, DIAGONAL_TINIEST))             \
    KERNEL(STORE_DIAGONALS, store_diagonals_row, storing,    ONE_FORM, 0)                          \
    KERNEL(COUNT_TERMS,     count_terms_row,     slicing,    ONE_FORM, MAXIMA(MIRROR_MISSING))     \
    KERNEL(PLACE_TERMS,     place_terms_row,     slicing,    ONE_FORM, 0)                          \
    KERNEL(SURVEY_ROWS,     survey_rows_row,     matrix,     STORED_FORMS,                         \
           PURE | SUMS(ROWS_COUPLED, ROWS_DIAGONAL_EXPONENTS, ROWS_COUPLING_EXPONENTS) |           \
           MAXIMA(ROWS_FIRST_ZERO_DIAGONAL, ROWS_FIRST_EMPTY, ROWS_NONZERO_SUM, ROWS_COUPLING))    \
    KERNEL(CLASSIFY,        classify_row,        row_kinds,  TABLED_FORMS, 0)                      \
    KERNEL(CONFIRM_KIND,    confirm_kind_row,    row_kinds,  TABLED_FORMS, 0)                      \
    KERNEL(TRUE_RESIDUAL,   true_residual_row,   residual,   STORED_FORMS,                         \
           PURE | SUMS(SQUARES, MAGNIFIED_SQUARES, ENERGY, TERM_SQUARES) |                         \
           MAXIMA(LARGEST_CHANGE, LARGEST_X))
// clang-format on

MATRIX_KERNELS(DECLARE_F64)
