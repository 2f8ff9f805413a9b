/* Algebraic multigrid by smoothed aggregation. See docs/amg.md. */
#pragma once

#include "kernels/amg/kernels.h"
#include "solver/matrix/stored.h"
#include "solver/preconditioners/cycle.h"
#include "solver/preconditioners/preconditioner.h"
#include "solver/ranks/renumbering.h"

/* A level with at most this many unknowns is inverted. */
enum { DENSE_UNKNOWNS = 128 };

/* On several ranks: what a rank keeps of P for as long as its aggregates last. */
struct cut_transfer {
    const int64_t *cuts;              /* of the aggregates */
    const struct interpolation *rows; /* the own ones, with the whole system's columns */
    const float *deficit;
    const struct window *contributors; /* the nodes that have a weight on an own aggregate */
    struct sparse transpose;           /* from those */
    double *positions, *centroids;     /* of those, and of the own aggregates */
};

struct sparse_level {
    struct level_matrix graph; /* on the nodes; this is what is coarsened */
    struct level_matrix m;     /* the graph itself, or blocks in its pattern */
    int size;                  /* unknowns at a node */
    double *positions;         /* of the nodes, or NULL */
    struct prolongation p;     /* from the next coarser level */
    struct sparse ap;          /* the starts alone, for when new values come */
    double *inverse;           /* on a last level that is small */
    bool is_only;              /* the hierarchy has no other */

    /* On several ranks. A level below one that is gathered has no window. */
    const struct window *window;
    bool gathered; /* the window is the whole level, and has all its rows */
    struct cut_transfer cut;
    struct prolongation down; /* P as the restriction uses it, */
    float *contributions;     /* and room for the defect that it reads */
};

/* How the unknowns lie in nodes, as in struct loading. */
struct nodes {
    int size, count;
    int64_t whole; /* on all ranks */
    int *slots, *unknowns;
    const struct window *window;
    bool hidden; /* some lack unknowns */
};

struct amg {
    struct hierarchy hierarchy;
    struct sparse_level levels[MOST_LEVELS];
    struct nodes nodes;
    double *units; /* or NULL */
};

/* nodes.c */
struct nodes find_nodes(struct arena *memory, const struct linear_operator *a);
double *place_nodes(struct preconditioner *m, const struct linear_operator *a, struct nodes nodes);

/* finest.c. Counting returns GREATEST_PULL, and leaves in the graph what loading then needs. */
double count_couplings(struct arena *memory, const struct linear_operator *a, struct amg *amg);
void load_finest(struct arena *memory, const struct linear_operator *a, struct amg *amg,
                 const struct amg *old);

/* hierarchy.c. Builds on the finest level, with the prolongations of `old` if that is given. */
void build_levels(struct preconditioner *m, const struct amg *old);

/* aggregation.c. Gives the level its P, unless the aggregates would be none, or over `most`. */
bool prolong_from_aggregates(struct arena *memory, struct sparse_level *level,
                             const struct graph_survey *survey, double most, bool smoothed);
/* Between these two, the transpose's entries are counted into its starts. */
void take_transpose(struct arena *memory, struct weighing *in, int aggregates);
void transpose_weights(struct arena *memory, struct weighing *in, int rows);

/* cut_aggregation.c. Numbering returns the cuts of the aggregates. */
void choose_roots_across_ranks(struct queue *queue, const struct window *window,
                               const struct aggregation *of);
int64_t *number_across_ranks(struct arena *memory, const struct window *window,
                             const struct aggregation *in);
void weigh_across_ranks(struct arena *memory, struct sparse_level *level, struct weighing in,
                        const int64_t *cuts);

/* galerkin.c. Makes the coarse level's matrices, unless they would have over `most` entries.
 * `known`, if given, is the same pair of levels from a matrix with the same pattern. */
bool form_coarse_level(struct arena *memory, struct sparse_level *fine,
                       const struct graph_survey *survey, const struct sparse_level *known,
                       int64_t most);

/* Its parts. A product is laid out, unless that is `known`, and then filled. */
void lay_out_product(struct arena *memory, struct sparse_product *in, const struct sparse *known);
void fill_product(struct arena *memory, struct sparse_product *in);
float *restricted(struct arena *memory, struct prolongation p, const float *v);
float *row_sums_by_p(struct arena *memory, const struct sparse_level *fine);
struct sparse blocks_by_p(struct arena *memory, const struct sparse_level *fine, struct sparse ap);
void form_coarse_blocks(struct arena *memory, struct prolongation p, struct sparse ap,
                        struct sparse_level *coarse);

/* cut_galerkin.c. The same for a level that is cut; and the counts of a matrix on all ranks. */
bool form_cut_level(struct arena *memory, struct sparse_level *fine,
                    const struct graph_survey *survey, int64_t most);
void count_whole(struct queue *queue, const struct window *window, struct sparse *a);

/* cut_nodes.c. The slots and the cuts are those of the whole system. */
struct nodes nodes_on_window(struct arena *memory, const struct window *rows, struct nodes whole,
                             const int *global_slots, const int64_t *cuts);
const int64_t *cuts_of_plain_nodes(struct arena *memory, const struct window *rows, int size);
const double *coordinates_on(struct arena *scratch, const struct window *window,
                             const struct coordinates *given);

/* coarsest.c */
double *invert_level(struct arena *memory, const struct sparse_level *level);

/* units.c. These fill in m's units: from A alone, with the levels built on those, or
 * simply as what gives A a unit diagonal. */
void guess_units(struct preconditioner *m, const struct linear_operator *a);
void improve_units(struct preconditioner *m, const struct linear_operator *a);
void take_unit_diagonal(struct preconditioner *m, const struct linear_operator *a);

/* levels.c */
extern const struct level_type scalar_level, block_level, inverted_level;
struct step restriction_of(const struct level_transfer *in);

/* The columns and values of a matrix whose starts are known. */
void take_entries(struct arena *memory, struct sparse *a);
float *take_values(struct arena *memory, int64_t count);
uint32_t *take_words(struct arena *memory, int64_t count);

/* The finest level is A over 2 to this power, which brings its couplings near 1. Units do that too.
 */
static inline int exponent_of_levels(const struct linear_operator *a, const struct amg *amg)
{
    return amg->units ? 0 : a->known.coupling_exponent;
}

/* The window whose ghosts must be moved, or NULL if the rank has the whole level. */
static inline const struct window *cut_window(const struct sparse_level *level)
{
    return level->gathered ? NULL : level->window;
}

static inline int unknowns_of(const struct sparse_level *level)
{
    return level->graph.a.rows * level->size;
}

/* A step with a team for each row of blocks, which is as long as their lines. */
static inline struct shape block_teams(const struct sparse *a, int size)
{
    struct shape shape = teams_for(a, size);
    shape.form = GENERAL(shape.form) | SIZE(size);
    shape.row_cost *= size;
    return shape;
}
