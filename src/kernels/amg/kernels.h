/* The kernels of algebraic multigrid. docs/amg.md explains the method. */
#pragma once

#include "kernels/amg/sparse.h"
#include "kernels/matrix/matrix.h"
#include "kernels/ranks/numbering.h"

/* (Ax)_i = row_sums_i x_i + sum of a_ij (x_j - x_i). Keeping row sums instead of the diagonal keeps
 * a singular matrix exactly singular in float. A diagonal entry, if stored, is 0. With blocks there
 * are no row sums, and the entries are simply the matrix. */
struct level_matrix {
    struct sparse a;
    float *row_sums;
    float *scale; /* the smoother's; -1 / a_ii at an unknown that is solved where it is */
};

struct relaxation {
    struct level_matrix m;
    const float *b, *x;
    float *to;
    float weight; /* of a sweep, or 0 for the defect b - Ax itself */
};

struct block_smoothing {
    struct level_matrix m;
    const float *b;
    float *x, *u;   /* the second is the defect b - Ax, times the scales */
    bool from_zero; /* x counts as 0 */
    bool unscaled;  /* u is to be the defect itself, for the next level */
};

struct dense_solve {
    int n;
    const double *inverse;
    const float *b;
    float *x;
};

/* P, and its transpose. A node takes each of its aggregates' unknowns by one weight, and with
 * positions it also turns with them, as a rigid body would. */
struct prolongation {
    struct interpolation *rows;
    struct sparse transpose;
    float *deficit;                            /* 1 less the sum of a row's weights */
    int fine_size, coarse_size;                /* unknowns at a node */
    double *fine_positions, *coarse_positions; /* three for each node, or NULL */
};

struct level_transfer {
    struct prolongation p;
    const float *from;
    float *to;
};

/* What SURVEY_GRAPH finds of each row. */
struct graph_survey {
    struct level_matrix m;
    float *diagonal;
    float *norms; /* |a_ii| + the sum of |a_ij| */
};

/* While aggregates grow, each is named by its root, which is one of its rows. */
enum { FREE = -1, LEFT_OUT = -2 };

enum joining { BY_STRONG, BY_LEANING, BY_LEANING_OR_ALONE };

struct aggregation {
    struct graph_survey of;
    int hub_length;
    float *strongest;     /* a row's greatest coupling -a_ij; infinite for hubs and rows left out */
    int *strong, *degree; /* strong neighbours, listed from the starts of the matrix's rows */
    uint8_t *state;
    int *unfinished;
    int *aggregate, *next_aggregate;
    enum joining joining;
    int64_t *numbers;
    int renaming; /* on several ranks: what turns an own row into its number in the whole system */
};

/* What each row claims, and the greatest claim within one strong step of it. */
struct claiming {
    struct aggregation of;
    int64_t *claims, *nearby;
};

/* A matrix on a window. `all` has its ghosts' rows too, with the whole system's columns. */
struct mirroring {
    struct sparse own, all;
    struct numbering rows;
    const float *bounds;
    int size;
};

struct weighing {
    struct aggregation of;
    bool smoothed; /* or else a row follows its own aggregate alone */
    struct prolongation p;
    int64_t *cursors;
    uint64_t *keys;      /* of the transpose's entries: the column above the value's bits */
    int first_aggregate; /* that the transpose has a row for */
};

/* out = left times P, with the form BY_P, or else left times right. Until out has columns, this
 * only counts each row's entries into its starts. */
struct sparse_product {
    struct sparse left, right, out;
    const float *diagonal; /* of left, with BY_P */
    const struct interpolation *p;
    const float *bounds; /* on the sum of the sizes of a row's terms */
    int width;           /* of out */
    bool sorted;

    int workers;
    int *flags;       /* workers + 2 zeros */
    int *passed_on;   /* two lists of rows */
    int64_t *scratch; /* 2 (width + 1) for each worker */
};
enum { BY_P = OWN_FLAG };

/* The patterns of all three are known. */
struct block_product {
    struct sparse a, ap, coarse;
    struct prolongation p;
};

struct patterns {
    struct sparse now, before;
};
enum { PATTERNS_DIFFER };

/* The matrix in double, on its way to the finest level. */
struct loading {
    struct matrix a;
    struct power scale;
    const double *units; /* if given, the level is diag(units) A diag(units) */
    struct level_matrix graph;

    /* Unknown i is kind slots[i] % size of node slots[i] / size. NULL stands for slots[i] = i. */
    int size;
    const int *slots, *unknowns; /* the second is its inverse, with -1 for a slot that is empty */
    struct level_matrix blocks;
    float *kind_sums;     /* of each slot's entries in its own kind */
    int64_t *list_starts; /* by slot: there is room for as many nodes as its row has entries */
    int *lists;
    int *misfit; /* is set if an entry has no block in the pattern */
    struct numbering nodes;
};

/* The total of COUNT_COUPLINGS: the greatest sum of a row's couplings -a_ij > 0, over a_ii. */
enum { GREATEST_PULL };

struct node_search {
    struct matrix a;
    int first, count; /* the rows to look at; VOTE_ON_BLOCKS spreads its own over them */
    int size;
    float *overlaps; /* of row i's pattern with that of the next */
    int8_t *whole;   /* a row's kind if it is in a whole node, and otherwise -1 */
    int8_t *kinds;
    int64_t *numbers;
    int *slots, *unknowns; /* on several ranks the first are the whole system's, with no inverse */
    struct numbering rows;
    int64_t whole_rows;
};

/* The totals of VOTE_ON_BLOCKS, where total b counts the votes for that size, and of FIND_WHOLE. */
enum { VOTERS, VOTES_FOR_HIDDEN };
enum { ROWS_IN_WHOLE_NODES };

struct unit_search {
    struct matrix a;
    const double *units, *smoother;
    double *to;
    double factor;
};
enum { UNIT_ENERGY };

struct placing {
    const double *coordinates;
    int dimensions, size;
    bool by_unknown; /* there are coordinates for each unknown, rather than each node */
    const int *unknowns;
    double *positions;
    double scale;
    double origin[3]; /* the first point of all */
};
enum { FIRST_BAD_POSITION, EXTENT };

#define SIZES_WITH(F, flags) \
    F(SIZE(2) | flags) F(SIZE(3) | flags) F(SIZE(4) | flags) F(SIZE(5) | flags) F(SIZE(6) | flags)
#define SIZE_FORMS(F) SIZES_WITH(F, ANY)
#define WARP_SIZE_FORMS(F) SIZES_WITH(F, WHOLE_WARP)
#define BLOCK_FORMS(F) SIZE_FORMS(F) WARP_SIZE_FORMS(F)
#define ANY_STORAGE(F) GENERAL_FORMS(F, 0)
#define STORAGE_SIZES(F) SIZES_WITH(F, ANY) SIZES_WITH(F, SLICED)
#define STORAGE_TEAMS(F) TEAMS_WITH(F, 0) TEAMS_WITH(F, SLICED)

// clang-format off
/* These read the matrix, which is in double. */
#define LOADING_KERNELS(KERNEL)                                                                    \
    KERNEL(COUNT_COUPLINGS, count_couplings_row, loading, ANY_STORAGE,   MAXIMA(GREATEST_PULL))    \
    KERNEL(LOAD_COUPLINGS,  load_couplings_row,  loading, STORAGE_TEAMS, TEAMS)                    \
    KERNEL(SURVEY_UNKNOWNS, survey_unknown_row,  loading, ANY_STORAGE,   0)                        \
    KERNEL(LIST_NODES,      list_nodes_row,      loading, STORAGE_SIZES, 0)                        \
    KERNEL(PACK_NODES,      pack_nodes_row,      loading, ONE_FORM,      TEAMS)                    \
    KERNEL(LOAD_BLOCKS,     load_blocks_row,     loading, STORAGE_SIZES, TEAMS)                    \
    KERNEL(TAKE_TRACES,     take_traces_row,     loading, ONE_FORM,      TEAMS)                    \
    KERNEL(VOTE_ON_BLOCKS,  vote_row,         node_search, ANY_STORAGE,                            \
           SUMS(VOTERS, VOTES_FOR_HIDDEN) | SUMS(2, 3, 4, 5, 6))                                   \
    KERNEL(MEASURE_OVERLAP, overlap_row,      node_search, ANY_STORAGE, 0)                         \
    KERNEL(FIND_WHOLE,      find_whole_row,   node_search, ONE_FORM,    SUMS(ROWS_IN_WHOLE_NODES)) \
    KERNEL(GUESS_KIND,      guess_kind_row,   node_search, ANY_STORAGE, 0)                         \
    KERNEL(MARK_NODES,      mark_nodes_row,   node_search, ONE_FORM,    0)                         \
    KERNEL(FILL_SLOTS,      fill_slots_row,   node_search, ONE_FORM,    0)                         \
    KERNEL(FIRST_UNITS,     first_units_row,  unit_search, ONE_FORM,    PURE)                      \
    KERNEL(RELAX_UNITS,     relax_units_row,  unit_search, ANY_STORAGE, PURE)                      \
    KERNEL(WEIGH_UNITS,     weigh_units_row,  unit_search, ONE_FORM,    PURE | SUMS(UNIT_ENERGY))  \
    KERNEL(BLEND_UNITS,     blend_units_row,  unit_search, ONE_FORM,    PURE | MAXIMA(UNIT_ENERGY))\
    KERNEL(MEASURE_EXTENT,  extent_row,       placing,     ONE_FORM,                               \
           MAXIMA(FIRST_BAD_POSITION, EXTENT))                                                     \
    KERNEL(PLACE_NODES,     place_node_row,   placing,     ONE_FORM,    0)

#define COARSENING_KERNELS(KERNEL)                                                                 \
    KERNEL(SURVEY_GRAPH,     survey_graph_row,     graph_survey,  TEAM_FORMS,  TEAMS | IN_STEP)\
    KERNEL(ASSIGN_ROLES,     assign_role_row,      aggregation,   TEAM_FORMS,  TEAMS)              \
    KERNEL(LIST_STRONG,      list_strong_row,      aggregation,   TEAM_FORMS,  TEAMS)              \
    KERNEL(CHOOSE_ROOTS,     choose_root_row,      aggregation,   TEAM_FORMS,  TEAMS)              \
    KERNEL(JOIN,             join_row,             aggregation,   ONE_FORM,    0)                  \
    KERNEL(NUMBER_AGGREGATES, number_row,          aggregation,   ONE_FORM,    0)                  \
    KERNEL(WEIGH,            weigh_row,            weighing,      ONE_FORM,    0)                  \
    KERNEL(STAKE_CLAIMS,     stake_claim_row,      claiming,      ONE_FORM,    0)                  \
    KERNEL(HEAR_CLAIMS,      hear_claims_row,      claiming,      ONE_FORM,    0)                  \
    KERNEL(SETTLE_CLAIMS,    settle_claim_row,     claiming,      ONE_FORM,    0)                  \
    KERNEL(EMBED_ROWS,       embed_row,            mirroring,     ONE_FORM,    0)                  \
    KERNEL(TAKE_MIRRORS,     take_mirrors_row,     mirroring,     ONE_FORM,    0)                  \
    KERNEL(TAKE_MIRROR_BLOCKS, take_mirror_blocks_row, mirroring, ONE_FORM,    0)                  \
    KERNEL(COUNT_WEIGHTS,    count_weights_row,    weighing,      ONE_FORM,    0)                  \
    KERNEL(BIN_WEIGHTS,      bin_weights_row,      weighing,      ONE_FORM,    0)                  \
    KERNEL(UNPACK_WEIGHTS,   unpack_weights_row,   weighing,      TEAM_FORMS,  TEAMS)              \
    KERNEL(SYMMETRISE,       symmetrise_row,       sparse_product, TEAM_FORMS, TEAMS)              \
    KERNEL(COMPARE_PATTERNS, compare_patterns_row, patterns,      TEAM_FORMS,                      \
           TEAMS | MAXIMA(PATTERNS_DIFFER))                                                        \
    KERNEL(FIND_CENTROIDS,   centroid_row,         prolongation,  ONE_FORM,    0)                  \
    KERNEL(BLOCKS_BY_P,      blocks_by_p_row,      block_product, BLOCK_FORMS, TEAMS)              \
    KERNEL(COARSE_BLOCKS,    coarse_blocks_row,    block_product, WARP_SIZE_FORMS, TEAMS)          \
    KERNEL(ENCODE,           encode_row,           level_matrix,  BLOCK_FORMS, TEAMS)              \
    KERNEL(BLOCK_UNITS,      block_units_row,      relaxation,    SIZE_FORMS,  0)                  \
    KERNEL(BLOCK_SCALE,      block_scale_row,      relaxation,    BLOCK_FORMS, TEAMS | IN_STEP)

#define SPARSE_CYCLE_KERNELS(KERNEL)                                                               \
    KERNEL(RELAX_FROM_ZERO,  relax_from_zero_row,  relaxation,     ONE_FORM,        PURE)          \
    KERNEL(RELAX,            relax_row,            relaxation,     TEAM_FORMS,      TEAMS | IN_STEP)\
    KERNEL(SCALE_B,          scale_b_row,          block_smoothing, ONE_FORM,       PURE)          \
    KERNEL(BLOCK_DEFECT,     block_defect_row,     block_smoothing, BLOCK_FORMS,    TEAMS | IN_STEP)\
    KERNEL(SMOOTH_BLOCKS,    smooth_blocks_row,    block_smoothing, BLOCK_FORMS,    TEAMS | IN_STEP)\
    KERNEL(RESTRICT_SCALARS, restrict_scalars_row, level_transfer, TEAM_FORMS,      TEAMS | IN_STEP)\
    KERNEL(RESTRICT_BLOCKS,  restrict_blocks_row,  level_transfer, WARP_SIZE_FORMS, TEAMS)         \
    KERNEL(PROLONG_SCALARS,  prolong_scalars_row,  level_transfer, ONE_FORM,        0)             \
    KERNEL(PROLONG_BLOCKS,   prolong_blocks_row,   level_transfer, SIZE_FORMS,      0)             \
    KERNEL(DENSE_SOLVE,      dense_solve_row,      dense_solve,    ONE_FORM,        0)
// clang-format on

LOADING_KERNELS(DECLARE_F64)
COARSENING_KERNELS(DECLARE_F32)
SPARSE_CYCLE_KERNELS(DECLARE_F32)

/* This one is written by hand for each back end: see product.h. */
DECLARE_F32(MULTIPLY, , sparse_product, )
