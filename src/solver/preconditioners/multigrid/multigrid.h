/* Structured multigrid on a grid that is read from the matrix. See docs/multigrid.md. */
#pragma once

#include "kernels/coarsening/kernels.h"
#include "kernels/multigrid/kernels.h"
#include "solver/matrix/stored.h"
#include "solver/preconditioners/cycle.h"
#include "solver/preconditioners/preconditioner.h"

struct grid_level {
    struct stencil a;
    struct transfer transfer; /* to the next coarser level; it has no axes on the coarsest */
    int columns;              /* of its vectors, if they are matrices */
};

struct grid_hierarchy {
    struct hierarchy cycle;
    struct grid_level levels[MOST_LEVELS];
    int depth;         /* the count of levels, with those that the dense tail stands for */
    struct dense tail; /* of a narrow hierarchy */
};

struct multigrid {
    const struct grid_hierarchy *hierarchy; /* which outlasts a change of matrix */
    struct stencil in_float; /* beside a narrow hierarchy: A, for CG in mixed precision */
};

/* What one solve writes. */
struct grid_vectors {
    struct level_vectors *levels;
    float *leaves; /* in mixed precision */
};

static inline int width_of(const struct stencil *a)
{
    return a->shape.form & NARROW;
}

/* grid.c. Looks for a grid on which every nonzero joins neighbours, or, `by_sample`, seems to. */
bool find_grid(const struct stored_matrix *a, bool by_sample, struct grid *grid,
               direction_set *directions);

/* stencil.c. The width is NARROW or 0. */
struct stencil make_stencil(struct arena *arena, struct grid grid, direction_set directions,
                            int width);
void take_scale(struct arena *arena, struct stencil *a);
/* These lay out the lines of a grid, of which only the sides and the periodic axes are known. */
struct grid unpadded(struct grid sides);
struct grid padded(struct grid sides);
bool may_be_padded(const struct grid *grid);

/* finest.c */
struct finest_level {
    struct stencil a;
    bool rough; /* the diagonal varies widely, or there are inactive cells */
    bool even;  /* nor do the couplings along any axis change abruptly */
};
/* Returns false if there is no grid. A narrow level comes with A in float. */
bool load_finest_level(struct preconditioner *m, const struct stored_matrix *matrix,
                       struct finest_level *finest, struct stencil *in_float);
/* A in float on an old level's grid, or a stencil of no points if that will not do. */
struct stencil reload_in_float(struct arena *memory, const struct stored_matrix *matrix,
                               const struct stencil *old);

/* hierarchy.c. Returns false if it declines. */
bool build_hierarchy(struct preconditioner *m, struct finest_level finest,
                     struct grid_hierarchy *h);

/* tail.c. Puts one dense matrix in the place of the smallest levels. */
void make_dense_tail(struct arena *memory, struct grid_hierarchy *h);

/* levels.c. A sweep is to = x + weight S (b - A x). */
extern const struct level_type stencil_level;
void add_sweep(struct plan *plan, const struct grid_level *level, const float *b, const float *x,
               float *to, float weight);
/* These add a step with a row for each point of a level, or so many for every few of its planes. */
void add_on_points(struct plan *plan, const struct grid_level *level, struct step step);
void add_on_slabs(struct plan *plan, const struct grid_level *level, struct step step, int rows,
                  int planes);

/* mixed.c */
extern const struct split_cycle split_grid_cycle;
float *take_leaves(struct arena *arena, const struct grid *grid);
