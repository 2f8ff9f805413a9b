/* The kernels that check the caller's matrix, store it and learn about it, all in double. */
#pragma once

#include "kernels/matrix/matrix.h"
#include "kernels/matrix/residual.h"
#include "kernels/matrix/source.h"
#include "kernels/ranks/numbering.h"

struct fault {
    int column;
    double value, mirror;
};

struct validation {
    struct source source;
    double tolerance;
    uint8_t *offset_used;
    int first_diagonal, end_diagonal; /* the part of a source of diagonals to look at */
    bool from_above; /* only entries above the diagonal look for their mirrors, and count both */
    /* To learn what is wrong with a row, check it alone. */
    int first_row;
    struct fault *not_finite, *asymmetric;
};

/* The totals of SCREEN_ROWS, of CHECK_ENTRIES and CHECK_ROWS, and of CHECK_DIAGONAL. */
enum {
    SCREEN_NOT_CANONICAL,
    SCREEN_NONZERO, /* this and the next are off the diagonal */
    SCREEN_LARGEST, /* infinite if any entry is not finite */
    SCREEN_REACH,
    SCREEN_FINGERPRINT /* its 64 bits, in this total and the next three */
};
enum { FINGERPRINT_PARTS = 4, PART_BITS = 16 };
enum {
    ENTRIES_NONZERO, /* off the diagonal, in the symmetric matrix */
    ENTRIES_ABOVE,
    ENTRIES_BELOW,
    ENTRIES_FIRST_NOT_FINITE,
    ENTRIES_FIRST_ASYMMETRIC,
    ENTRIES_GAP,     /* the widest in a pair: 0 for none, or one of the next two */
    ENTRIES_LARGEST, /* off the diagonal */
    ENTRIES_REACH
};
enum { WITHIN_ROUNDING = 1, ROUGH_GAP /* more than STRICT_SYMMETRY */ };
enum {
    DIAGONAL_NONZERO,
    DIAGONAL_FIRST_POSITIVE,
    DIAGONAL_FIRST_NEGATIVE,
    DIAGONAL_TINIEST,
    DIAGONAL_LARGEST,
    DIAGONAL_SOME_KNOWN
};

/* DIAGONAL_TINIEST is the first less the exponent, so that a maximum finds it. The second makes any
 * exponent positive. */
enum { EXPONENT_CEILING = 1024, EXPONENT_FLOOR = 1075 };

#define STRICT_SYMMETRY 1e-12
#define FLOAT_SYMMETRY 1e-6

/* The total of COUNT_OFFSETS. */
enum { OFFSETS_USED };

/* The one pass takes up to this many diagonals above the main one. */
enum { MOST_TAKEN_UPPERS = 64, SAMPLE_SLOTS = 2 * MOST_TAKEN_UPPERS };

/* What a few rows show. It starts as zeros. */
struct sample {
    int64_t tiniest, largest; /* exponents on the diagonal, from the ceiling and from the floor */
    int some_negative, some_lone, unusual;
    int offsets[SAMPLE_SLOTS]; /* a hash set of the entries' distances from the diagonal */
};

struct sampling {
    struct source source;
    struct numbering rows;
    int64_t whole;
    int spacing;
    struct sample *sample;
};

struct spreading {
    struct source source;
    int offsets[2 * MOST_TAKEN_UPPERS + 1]; /* of the stencil's terms, ascending */
    int count, main;                        /* of those, and which is 0 */
    int64_t pitch;
    double *values; /* laid out as in struct matrix */
};

/* The totals of SPREAD_ROWS, which also has a SCREEN_FINGERPRINT. */
enum { SPREAD_UNSOUND, SPREAD_FOUND };

struct marking {
    struct source source;
    double *pivots;
};

struct emptying {
    struct matrix a;
    const double *pivots;
};

/* The total of MARK_KNOWN. */
enum { SOME_PENALTY };

struct binning {
    struct source source;
    const double *pivots; /* of known rows, for BIN_BORDER */
    const void *rows;     /* of COO, */
    int64_t batch;        /* and how many of its entries a team takes */
    bool transposes;
    int place_bits;
    double share;     /* that each entry off the diagonal has in its sum */
    int64_t *cursors; /* each row's count of keys, and then where its next one goes */
    int64_t *key_starts;
    uint64_t *keys;
    int64_t *starts; /* the result */
    int *columns;
    double *values;
};

/* The totals of CHECK_POINTERS, BIN_ENTRIES and BIN_BORDER. */
enum { FIRST_DECREASE };
enum { OUT_OF_RANGE }; /* how far from the end the first bad entry is */
enum { SOME_BORDER };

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
    bool has_zeros; /* the source may hold some, which are left out */
    int64_t *slices, *tails;
    int *columns;
    double *values, *diagonal;
};

/* The total of SIZE_SLICES. */
enum { SOME_ROW_CUT };

struct survey {
    struct matrix a;
    double firm; /* a coupling is firm if it is greater than this */
    int *parents;
};

/* Sliced rows are seldom in an order that spares the search for parts, so the survey begins it. */
enum { PLANTS = OWN_FLAG };
#define PLANTING_FORM(F) F(SLICED | PLANTS)

/* The totals of SURVEY_ROWS. */
enum {
    ROWS_COUPLED,            /* those with entries off the diagonal */
    ROWS_DIAGONAL_EXPONENTS, /* summed over those rows, for a geometric mean */
    ROWS_COUPLING_EXPONENTS,
    ROWS_FIRST_ZERO_DIAGONAL, /* in a row that has other entries */
    ROWS_SIGNS,               /* 0, or the greater of the next two that some row has */
    ROWS_SLACK,    /* the greatest a_ii / |sum|, in rows with no firm coupling to an earlier one */
    ROWS_COUPLING, /* the greatest sum of |a_ij| / a_ii over j != i */
    ROWS_NEGATIVE  /* those whose sums are clearly so */
};
enum { POSITIVE_ENTRY = 1 /* off the diagonal */, SLIGHT_DEFICIT /* a sum just below zero */ };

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

#define USUAL_FORMS(F) F(ANY) F(USUAL_CSR) F(USUAL_DIAGONALS)
#define SOURCE_FORMS(F) TEAMS_WITH(F, 0) TEAMS_WITH(F, USUAL_CSR)

// clang-format off
#define ENTRIES_TOTALS                                                                             \
    SUMS(ENTRIES_NONZERO, ENTRIES_ABOVE, ENTRIES_BELOW) |                                          \
    MAXIMA(ENTRIES_FIRST_NOT_FINITE, ENTRIES_FIRST_ASYMMETRIC, ENTRIES_GAP, ENTRIES_LARGEST,       \
           ENTRIES_REACH)

#define FINGERPRINT_TOTALS (((1 << FINGERPRINT_PARTS) - 1) << SCREEN_FINGERPRINT)

#define ROWS_TOTALS                                                                                \
    SUMS(ROWS_COUPLED, ROWS_DIAGONAL_EXPONENTS, ROWS_COUPLING_EXPONENTS, ROWS_NEGATIVE) |          \
    FLAGS(ROWS_FIRST_ZERO_DIAGONAL) | MAXIMA(ROWS_SIGNS, ROWS_SLACK, ROWS_COUPLING)

#define MATRIX_KERNELS(KERNEL)                                                                     \
    KERNEL(SCREEN_ROWS,     screen_row,          validation, SOURCE_FORMS,                         \
           TEAMS | MAXIMA(SCREEN_NOT_CANONICAL, SCREEN_LARGEST, SCREEN_REACH) |                    \
           SUMS(SCREEN_NONZERO) | FINGERPRINT_TOTALS)                                              \
    KERNEL(SAMPLE_ENTRIES,  sample_row,          sampling,   ONE_FORM, TEAMS)                      \
    KERNEL(SAMPLE_DIAGONAL, sample_diagonal_row, sampling,   ONE_FORM, 0)                          \
    KERNEL(SPREAD_ROWS,     spread_row,          spreading,  SOURCE_FORMS,                         \
           TEAMS | MAXIMA(SPREAD_UNSOUND) | SUMS(SPREAD_FOUND) | FINGERPRINT_TOTALS)               \
    KERNEL(CHECK_POINTERS,  check_pointers_row,  binning,    ONE_FORM, MAXIMA(FIRST_DECREASE))     \
    KERNEL(BIN_ENTRIES,     bin_entries_row,     binning,    TEAM_FORMS,                           \
           TEAMS | MAXIMA(OUT_OF_RANGE))                                                           \
    KERNEL(BIN_PAIRS,       bin_pairs_row,       binning,    TEAM_FORMS, TEAMS)                    \
    KERNEL(BIN_BORDER,      bin_border_row,      binning,    TEAM_FORMS,                           \
           TEAMS | MAXIMA(SOME_BORDER))                                                            \
    KERNEL(MERGE_REPEATS,   merge_repeats_row,   binning,    TEAM_FORMS, TEAMS)                    \
    KERNEL(CHECK_ENTRIES,   check_entries_row,   validation, ONE_FORM, ENTRIES_TOTALS)             \
    KERNEL(CHECK_ROWS,      check_rows_row,      validation, SOURCE_FORMS, TEAMS | ENTRIES_TOTALS) \
    KERNEL(COUNT_OFFSETS,   count_offsets_row,   validation, ONE_FORM, PURE | SUMS(OFFSETS_USED))  \
    KERNEL(CHECK_DIAGONAL,  check_diagonal_row,  validation, USUAL_FORMS,                          \
           PURE | SUMS(DIAGONAL_NONZERO) |                                                         \
           FLAGS(DIAGONAL_FIRST_POSITIVE, DIAGONAL_FIRST_NEGATIVE) |                               \
           MAXIMA(DIAGONAL_TINIEST, DIAGONAL_LARGEST, DIAGONAL_SOME_KNOWN))                        \
    KERNEL(MARK_KNOWN,      mark_known_row,      marking,    USUAL_FORMS, MAXIMA(SOME_PENALTY))    \
    KERNEL(EMPTY_KNOWN,     empty_known_row,     emptying,   ANY_STORAGE, 0)                       \
    KERNEL(UNMARK_MIRRORS,  unmark_mirrors_row,  marking,    ONE_FORM, 0)                          \
    KERNEL(STORE_DIAGONALS, store_diagonals_row, storing,    USUAL_FORMS, 0)                       \
    KERNEL(COUNT_TERMS,     count_terms_row,     slicing,    TEAM_FORMS, TEAMS)                    \
    KERNEL(SIZE_SLICES,     size_slice_row,      slicing,    ONE_FORM, MAXIMA(SOME_ROW_CUT))       \
    KERNEL(SIZE_TAILS,      size_tail_row,       slicing,    ONE_FORM, 0)                          \
    KERNEL(PLACE_TERMS,     place_terms_row,     slicing,    SOURCE_FORMS, TEAMS)                  \
    KERNEL(SURVEY_ROWS,     survey_rows_row,     survey,     STORED_FORMS, PURE | ROWS_TOTALS)     \
    KERNEL(SURVEY_AND_PLANT, survey_rows_row,    survey,     PLANTING_FORM, ROWS_TOTALS)           \
    KERNEL(CLASSIFY,        classify_row,        row_kinds,  TABLED_FORMS, 0)                      \
    KERNEL(CONFIRM_KIND,    confirm_kind_row,    row_kinds,  TABLED_FORMS, 0)                      \
    KERNEL(TRUE_RESIDUAL,   true_residual_row,   residual,   STORED_FORMS,                         \
           PURE | SUMS(SQUARES, MAGNIFIED_SQUARES, ENERGY, TERM_SQUARES, NOISE) |                  \
           MAXIMA(LARGEST_CHANGE, LARGEST_X))
// clang-format on

MATRIX_KERNELS(DECLARE_F64)
