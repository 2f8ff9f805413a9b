/* The kernels for the connected parts of a matrix: finding them, summing over each, and choosing
 * the level of x on those whose rows sum to zero. */
#pragma once

#include "kernels/matrix/matrix.h"
#include "kernels/matrix/residual.h"

/* Parts are numbered in the order of their first rows. */
enum { NO_PART = -1 };
struct parts {
    int count;
    int *of;       /* each row's */
    double *sizes; /* the rows in each */
};

/* The value that row i's part has, or 0. */
ROW double on_part(const struct parts *parts, const double *values, int i)
{
    return parts->of[i] != NO_PART ? values[parts->of[i]] : 0;
}

struct labelling {
    struct matrix a;
    double firm;  /* only couplings greater than this join rows */
    bool grounds; /* rows that are joined to a grounded one are in no part */
    int most_links;
    int *parents, *labels;
    int64_t *numbers; /* of the parts, at their first rows */
};

/* The totals of FIND_ROOTS and NUMBER_PARTS. */
enum { ROOTS };
enum { GREATEST_WEAK, GREATEST_SHARE }; /* of the couplings left out; of row sum to diagonal */

/* A part's sum while it is made, in fixed point. All are zero between sums. */
struct tally {
    int64_t largest; /* the bits of a double */
    int64_t high, low;
};

struct summing {
    int n, chunk; /* a team takes a chunk of the rows */
    int bits;     /* of `high` and of `low` that one term may fill */
    struct parts parts;
    struct tally *tallies;
    double *values;
    double *means, *largest; /* the results. With no sizes yet, the first are sums. */
};

/* The totals of FINISH_MEANS. The first is of the vector that holds each row's mean. */
enum { MEAN_SQUARES, LARGEST_MEAN };

/* What a row can add to its part. */
enum measure {
    ONE,
    ROW_SUM,
    SQUARED_ROW_SUM,
    SHARE_ABOVE, /* of the sum to the diagonal entry, if it is positive */
    SHARE_BELOW,
    DIAGONAL_FINENESS, /* how many digits the values show, as in fineness_of */
    COUPLING_FINENESS,
    CUT, /* the part's sum of this is what it hangs on by */
    MEASURES
};

struct measuring {
    struct matrix a;
    struct parts parts;
    enum measure measure;
    struct power a_out; /* to the caller's units */
    double *values;
};

/* The rows and the totals of SAMPLE_DIGITS. */
enum { SAMPLED_ROWS = TILE };
enum { FINEST_COUPLING, FINEST_DIAGONAL };

#define ALL_DIGITS 0x1p53
#define ASSEMBLY_SHARE 0x1p-44 /* what assembling in double may leave of a row's sum */

/* A diagonal with more digits than the couplings has had something small added on purpose. */
ROW bool shows_rounding(double couplings, double diagonals)
{
    return couplings > 0 && couplings < ALL_DIGITS && diagonals <= couplings;
}

struct judging {
    struct parts parts;
    const double *means[MEASURES], *largest[MEASURES];
    double *excess_sums;
};

/* The totals of JUDGE_PARTS. */
enum { NULL_PARTS, LEAK_SQUARES, GREATEST_SLACK /* 1 / the sum of a definite part */ };

struct absorbing {
    struct matrix a;
    struct parts parts;
    double *excess;
};

struct weak_links {
    const double *residuals, *cuts; /* each part's sums */
};

/* The total of LEVEL_ERRORS. */
enum { LARGEST_LEVEL_ERROR };

struct excess_terms {
    const double *excess, *x;
    double *r;
};

struct levelling {
    struct parts parts;
    double *x;
    struct power x_in, x_out;
    double *shifts; /* in the solve's units */

    /* To centre x on the stiff rows. */
    const double *diagonal;
    double largest_entry;
    double *weights, *weighted; /* for each row, or else their means */

    /* To balance the residual. */
    const double *means, *excess_sums;
    double *last_sums;
    double negligible, longest_shift;
};

struct projecting {
    const double *diagonal, *pivots;
    const double *b;
    double *projected;
    struct power scale;
};

/* The totals of MEASURE_REMOVED. */
enum { REMOVED_SQUARES, LARGEST_REMOVED };

// clang-format off
#define ANY_STORAGE(F) GENERAL_FORMS(F, 0)

#define PARTS_KERNELS(KERNEL)                                                                      \
    KERNEL(PLANT_TREES,     plant_row,           labelling,    ANY_STORAGE, 0)                     \
    KERNEL(JOIN_TREES,      join_row,            labelling,    ANY_STORAGE, 0)                     \
    KERNEL(FIND_ROOTS,      find_root_row,       labelling,    ONE_FORM,    SUMS(ROOTS))           \
    KERNEL(COUNT_ROOTS,     count_root_row,      labelling,    ONE_FORM,    0)                     \
    KERNEL(NUMBER_PARTS,    number_row,          labelling,    ANY_STORAGE,                        \
           MAXIMA(GREATEST_WEAK, GREATEST_SHARE))                                                  \
    KERNEL(TALLY_LARGEST,   tally_largest_row,   summing,      WARP_FORM,   TEAMS)                 \
    KERNEL(TALLY_SUMS,      tally_sums_row,      summing,      WARP_FORM,   TEAMS)                 \
    KERNEL(FINISH_MEANS,    finish_mean_row,     summing,      ONE_FORM,                           \
           SUMS(MEAN_SQUARES) | MAXIMA(LARGEST_MEAN))                                              \
    KERNEL(SUBTRACT_MEANS,  subtract_mean_row,   summing,      ONE_FORM,                           \
           PURE | SUMS(SQUARES, MAGNIFIED_SQUARES))                                                \
    KERNEL(MEASURE_ROWS,    measure_row,         measuring,    ANY_STORAGE, 0)                     \
    KERNEL(SAMPLE_DIGITS,   sample_digits_row,   measuring,    ANY_STORAGE,                        \
           MAXIMA(FINEST_COUPLING, FINEST_DIAGONAL))                                               \
    KERNEL(JUDGE_PARTS,     judge_part_row,      judging,      ONE_FORM,                           \
           SUMS(NULL_PARTS, LEAK_SQUARES) | MAXIMA(GREATEST_SLACK))                                \
    KERNEL(ABSORB_SUMS,     absorb_row,          absorbing,    ANY_STORAGE, 0)                     \
    KERNEL(LEVEL_ERRORS,    level_error_row,     weak_links,   ONE_FORM,                           \
           PURE | MAXIMA(LARGEST_LEVEL_ERROR))                                                     \
    KERNEL(ADD_EXCESS,      add_excess_row,      excess_terms, ONE_FORM,                           \
           PURE | SUMS(SQUARES, MAGNIFIED_SQUARES))                                                \
    KERNEL(WEIGH_LEVELS,    weigh_level_row,     levelling,    ONE_FORM,    PURE)                  \
    KERNEL(CENTRING_SHIFT,  centring_shift_row,  levelling,    ONE_FORM,    PURE)                  \
    KERNEL(BALANCING_SHIFT, balancing_shift_row, levelling,    ONE_FORM,    PURE)                  \
    KERNEL(SHIFT_LEVELS,    shift_level_row,     levelling,    ONE_FORM,    PURE)                  \
    KERNEL(CLEAR_EMPTY,     clear_empty_row,     projecting,   ONE_FORM,    PURE)                  \
    KERNEL(MEASURE_REMOVED, measure_removed_row, projecting,   ONE_FORM,                           \
           PURE | SUMS(REMOVED_SQUARES) | MAXIMA(LARGEST_REMOVED))
// clang-format on

PARTS_KERNELS(DECLARE_F64)
