/* Algebraic multigrid by smoothed aggregation. See docs/amg.md. */
#pragma once

#include "kernels/amg/kernels.h"
#include "solver/matrix/stored.h"
#include "solver/preconditioners/cycle.h"
#include "solver/preconditioners/preconditioner.h"

/* A level with at most this many unknowns is inverted. */
enum { DENSE_UNKNOWNS = 128 };

struct sparse_level {
    struct level_matrix graph; /* on the nodes; this is what is coarsened */
    struct level_matrix m;     /* the graph itself, or blocks in its pattern */
    int size;                  /* unknowns at a node */
    double *positions;         /* of the nodes, or NULL */
    struct prolongation p;     /* from the next coarser level */
    struct sparse ap;          /* the starts alone, for when new values come */
    double *inverse;           /* on a last level that is small */
};

/* How the unknowns lie in nodes, as in struct loading. */
struct nodes {
    int size, count;
    int *slots, *unknowns;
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

/* aggregation.c. The first returns how many aggregates there are. */
int find_aggregates(struct arena *scratch, struct aggregation *in);
struct prolongation make_prolongation(struct arena *memory, const struct aggregation *of,
                                      int aggregates, bool smoothed);

/* galerkin.c. Makes the coarse level's matrices, unless they would have over `most` entries.
 * `known`, if given, is the same pair of levels from a matrix with the same pattern. */
bool form_coarse_level(struct arena *memory, struct sparse_level *fine,
                       const struct graph_survey *survey, const struct sparse_level *known,
                       int64_t most);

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

static inline int unknowns_of(const struct sparse_level *level)
{
    return level->graph.a.rows * level->size;
}

/* A step with a team for each row of blocks, which is as long as their lines. */
static inline struct shape block_teams(const struct sparse *a, int size)
{
    struct shape shape = team_shape(a->rows, F32, a->count * size, a->starts);
    shape.form = GENERAL(shape.form) | SIZE(size);
    shape.row_cost *= size;
    return shape;
}
