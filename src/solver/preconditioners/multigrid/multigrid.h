/* Structured multigrid on a grid that is read from the matrix. See docs/multigrid.md. */
#pragma once

#include "kernels/multigrid/kernels.h"
#include "solver/matrix/stored.h"
#include "solver/preconditioners/cycle.h"
#include "solver/preconditioners/preconditioner.h"

struct grid_level {
    struct stencil a;
    float *scale;             /* the smoother's */
    struct transfer transfer; /* to the next coarser level */
};

struct multigrid {
    struct hierarchy hierarchy;
    struct grid_level levels[MOST_LEVELS];
};

/* A set of forward directions has bit k for direction CENTRE + k. */
typedef unsigned direction_set;

/* Looks for a grid on which every nonzero joins neighbours. */
bool find_grid(const struct stored_matrix *a, struct grid *grid, direction_set *directions);

/* Builds m's levels, and gives each this type in the hierarchy. Returns false if it declines. */
bool build_hierarchy(struct preconditioner *m, const struct stored_matrix *matrix, struct grid grid,
                     direction_set directions, const struct level_type *type);

static inline struct shape transfer_shape(const struct transfer *transfer)
{
    const int *side = transfer->coarse;
    return (struct shape){side[0] * side[1] * side[2], F32, transfer->axes, .row_cost = DIRECTIONS};
}
