/* The kernels for the connected parts of a matrix: finding them, summing over each, and choosing
 * the level of x on those whose rows sum to zero. */
#pragma once

#include "kernels/matrix/matrix.h"
#include "kernels/matrix/residual.h"
#include "kernels/ranks/numbering.h"

/* Parts are numbered in the order of their first rows. */
enum { NO_PART = -1 };
struct parts {
    int count;
    int *of;       /* each row's */
    double *sizes; /* the rows in each */
    /* Not 0 for a part whose rounded sums stay in the matrix; or NULL. As that is not quite
     * singular, CG finds the level of x there, and only b's own mean is taken out. */
    double *literal;
};

/* The value that row i's part has, or 0. */
ROW double on_part(const struct parts *parts, const double *values, int i)
{
    return parts->of[i] != NO_PART ? values[parts->of[i]] : 0;
}

struct labelling {
    struct matrix a;
    double firm;   /* only couplings greater than this join rows */
    bool grounds;  /* rows that are joined to a grounded one are in no part */
    bool one_tree; /* so every row that is not empty is in part 0 */
    int most_links;
    int *parents, *labels;
    int64_t *numbers; /* of the parts, at their first rows; NULL if there is one */
    struct numbering rows;
};

/* The totals of PLANT_TREES, the first two of which WEIGH_PARTS also has, and of FIND_ROOTS. */
enum {
    GREATEST_WEAK,  /* of the couplings left out */
    GREATEST_SHARE, /* of row sum to diagonal */
    PLANTED_ROOTS,
    SOME_GROUNDED
};
enum { ROOTS, ROWS_IN_PARTS };

/* A part's sum while it is made, in fixed point. All are zero between sums. */
struct tally {
    int64_t high, low;
};

/* What stands for a literal part's mean. */
enum on_literal { ITS_MEAN, ITS_NEW_OFFSET, ITS_OFFSET, ZERO };

struct summing {
    struct shape rows;
    int first, end, chunk; /* a team takes a chunk of the rank's own rows */
    int bits;              /* of `high` and of `low` that one term may fill */
    struct parts parts;
    struct tally *tallies;
    int64_t *largest_bits; /* of each part's terms, which are zero between sums too */
    double *values;
    double *means, *largest; /* the results. With no sizes yet, the first are sums. */
    double *offsets;         /* b's means on the literal parts */
    enum on_literal on_literal;
};

/* The totals of FINISH_MEANS: squares of the vector that holds each row's result, of the one that
 * holds its true mean, and of their difference. */
enum { RESULT_SQUARES, MEAN_SQUARES, LEFT_SQUARES, LARGEST_MEAN };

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
    struct parts null;  /* for CUT, to which their rounded sums add nothing */
    double *values;
};

struct judging {
    struct parts parts;
    const double *means[MEASURES], *largest[MEASURES];
    double *excess_sums;
    int64_t n;
    bool some_deficit; /* there are slightly negative sums, in any part */
};

/* The totals of JUDGE_PARTS. The slack of a definite part is one over its sum. */
enum { NULL_PARTS, LITERAL_PARTS, LEAK_SQUARES, GREATEST_SLACK };

struct other_diagonal {
    struct matrix a;
    struct parts parts;
    double *diagonal; /* or, for ABSORB_SUMS, what is taken off it */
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

    /* To centre x on the stiff rows. */
    const double *diagonal;
    double largest_entry;
    double *weights, *weighted; /* for each row, or else their means */

    /* To balance the residual. */
    double *shifts, *last_sums; /* in the solve's units */
    const double *means, *excess_sums;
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
#define PARTS_KERNELS(KERNEL)                                                                      \
    KERNEL(PLANT_TREES,     plant_row,           labelling,    STORED_FORMS,                       \
           SUMS(PLANTED_ROOTS) | MAXIMA(GREATEST_WEAK, GREATEST_SHARE, SOME_GROUNDED))             \
    KERNEL(UPROOT_GHOSTS,   uproot_ghost_row,    labelling,    ONE_FORM,    0)                     \
    KERNEL(FLATTEN_TREES,   flatten_row,         labelling,    ONE_FORM,    0)                     \
    KERNEL(JOIN_TREES,      join_row,            labelling,    STORED_FORMS, 0)                    \
    KERNEL(JOIN_TO_GROUND,  join_to_ground_row,  labelling,    ANY_STORAGE, 0)                     \
    KERNEL(FIND_ROOTS,      find_root_row,       labelling,    ONE_FORM,                           \
           SUMS(ROOTS, ROWS_IN_PARTS))                                                             \
    KERNEL(COUNT_ROOTS,     count_root_row,      labelling,    ONE_FORM,    0)                     \
    KERNEL(NUMBER_PARTS,    number_row,          labelling,    ONE_FORM,    0)                     \
    KERNEL(WEIGH_PARTS,     weigh_row,           labelling,    ANY_STORAGE,                        \
           MAXIMA(GREATEST_WEAK, GREATEST_SHARE))                                                  \
    KERNEL(TALLY_LARGEST,   tally_largest_row,   summing,      WARP_FORM,   TEAMS)                 \
    KERNEL(TALLY_SUMS,      tally_sums_row,      summing,      WARP_FORM,   TEAMS)                 \
    KERNEL(FINISH_MEANS,    finish_mean_row,     summing,      ONE_FORM,                           \
           SUMS(RESULT_SQUARES, MEAN_SQUARES, LEFT_SQUARES) | MAXIMA(LARGEST_MEAN))                \
    KERNEL(SUBTRACT_MEANS,  subtract_mean_row,   summing,      ONE_FORM,                           \
           PURE | SUMS(SQUARES, MAGNIFIED_SQUARES))                                                \
    KERNEL(MEASURE_ROWS,    measure_row,         measuring,    ANY_STORAGE, 0)                     \
    KERNEL(JUDGE_PARTS,     judge_part_row,      judging,      ONE_FORM,                           \
           SUMS(NULL_PARTS, LITERAL_PARTS, LEAK_SQUARES) | MAXIMA(GREATEST_SLACK))                 \
    KERNEL(ABSORB_SUMS,     absorb_row,          other_diagonal, ANY_STORAGE, 0)                   \
    KERNEL(MEND_DIAGONAL,   mend_diagonal_row,   other_diagonal, ANY_STORAGE, 0)                   \
    KERNEL(SWAP_DIAGONAL,   swap_diagonal_row,   other_diagonal, ANY_STORAGE, 0)                   \
    KERNEL(LEVEL_ERRORS,    level_error_row,     weak_links,   ONE_FORM,                           \
           PURE | MAXIMA(LARGEST_LEVEL_ERROR))                                                     \
    KERNEL(ADD_EXCESS,      add_excess_row,      excess_terms, ONE_FORM,                           \
           PURE | SUMS(SQUARES, MAGNIFIED_SQUARES))                                                \
    KERNEL(WEIGH_LEVELS,    weigh_level_row,     levelling,    ONE_FORM,    PURE)                  \
    KERNEL(CENTRE_LEVELS,   centre_level_row,    levelling,    ONE_FORM,    PURE)                  \
    KERNEL(BALANCING_SHIFT, balancing_shift_row, levelling,    ONE_FORM,    PURE)                  \
    KERNEL(SHIFT_LEVELS,    shift_level_row,     levelling,    ONE_FORM,    PURE)                  \
    KERNEL(CLEAR_EMPTY,     clear_empty_row,     projecting,   ONE_FORM,    PURE)                  \
    KERNEL(MEASURE_REMOVED, measure_removed_row, projecting,   ONE_FORM,                           \
           PURE | SUMS(REMOVED_SQUARES) | MAXIMA(LARGEST_REMOVED))
// clang-format on

PARTS_KERNELS(DECLARE_F64)
