/* Structured multigrid on a grid that is read from the matrix. See docs/multigrid.md. */
#ifndef SOLVER_MULTIGRID_H
#define SOLVER_MULTIGRID_H

#include "solver/preconditioner.h"

struct level {
    struct stencil a;
    float *scale, *b, *x, *spare;
    struct transfer transfer; /* to the next coarser level */
    bool twice;               /* its parent visits it twice */
};

/* Every level halves an axis, and there are fewer than 2^31 points. */
enum { MOST_LEVELS = 36 };

struct hierarchy {
    struct level levels[MOST_LEVELS];
    int count;
    double *sums; /* of r, if constants are in the null space; otherwise NULL */
};

/* A set of forward directions has bit k for direction CENTRE + k. */
typedef unsigned direction_set;

/* Looks for a grid on which every nonzero joins neighbours. */
bool find_grid(const struct stored *a, struct grid *grid, direction_set *directions);

const void *append_cycle(const struct preconditioner *m, struct plan *plan, const void *r,
                         bool single);

#endif
