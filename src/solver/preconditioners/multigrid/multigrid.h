/* Structured multigrid on a grid that is read from the matrix. See docs/multigrid.md. */
#pragma once

#include "kernels/coarsening/kernels.h"
#include "kernels/multigrid/kernels.h"
#include "solver/matrix/stored.h"
#include "solver/preconditioners/cycle.h"
#include "solver/preconditioners/multigrid/slab.h"
#include "solver/preconditioners/preconditioner.h"

struct grid_level {
    struct stencil a;
    struct transfer transfer; /* to the next coarser level; it has no axes on the coarsest */
    int columns;              /* of its vectors, if they are matrices */

    /* On several ranks. A level below one that is gathered has no slab. */
    const struct slab *slab;
    struct planes image; /* the next level's planes that the transfer works on, */
    float *on_image;     /* and room for those, if they lie apart in that level's vectors */
};

/* What else the finest level needs on several ranks. */
struct finest_slab {
    const struct slab *slab;
    const struct route *to_grid, *to_rows;
    const struct route *for_q, *for_p, *to_leaves; /* for mixed precision */
    struct shape leaves;                           /* the rank's own tiles of them */
};

struct grid_hierarchy {
    struct hierarchy cycle;
    struct grid_level levels[MOST_LEVELS];
    int depth;         /* the count of levels, with those that the dense tail stands for */
    struct dense tail; /* of a narrow hierarchy */
    struct finest_slab finest;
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

static inline int64_t points_in_all(const struct grid_level *level)
{
    return level->slab ? (int64_t)area_of_plane(&level->a.grid) * level->slab->held.side
                       : level->a.n;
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
    struct finest_slab cut;
};
/* Returns false if there is no grid. A narrow level comes with A in float. */
bool load_finest_level(struct preconditioner *m, const struct stored_matrix *matrix,
                       struct finest_level *finest, struct stencil *in_float);
/* A in float on an old level's grid, or a stencil of no points if that will not do. */
struct stencil reload_in_float(struct arena *memory, const struct stored_matrix *matrix,
                               const struct grid_level *old);

/* finest_slab.c. The diagonals are those at the whole matrix's offsets. A level is loaded on its
 * own tiles, and then shared. */
struct finest_slab cut_finest(struct arena *memory, const struct window *window,
                              const struct grid *whole, int width);
struct matrix diagonals_on_slab(struct arena *scratch, const struct stored_matrix *matrix,
                                const struct grid *grid, const struct slab *slab);
void share_loaded(struct queue *queue, const struct slab *slab, const struct stencil *a,
                  const struct stencil *in_float);
struct crossing take_crossing(struct arena *arena, const struct grid_hierarchy *h,
                              const struct window *window);

/* coarse_slab.c */
struct image {
    struct planes planes;
    const int64_t *cuts;
    int first; /* of the own planes, among those */
    const struct route *route;
};
struct image image_of(struct arena *memory, const struct slab *fine, int axes);
void share_weights(struct queue *queue, const struct image *image, const struct semicoarsening *in);
void share_halved(struct queue *queue, const struct image *image, const struct stencil *a);
struct grid_level level_from_image(struct arena *memory, const struct image *image,
                                   const struct stencil *a, struct grid_level *fine);
struct totals survey_across_ranks(struct queue *queue, const struct grid_level *level,
                                  struct shape rows);

/* hierarchy.c. Returns false if it declines. */
bool build_hierarchy(struct preconditioner *m, struct finest_level finest,
                     struct grid_hierarchy *h);

/* tail.c. Puts one dense matrix in the place of the smallest levels. It stays in a GPU's cache. */
enum { MOST_DENSE_POINTS = 1024 };
void make_dense_tail(struct arena *memory, struct grid_hierarchy *h);

/* levels.c. A sweep is to = x + weight S (b - A x). On several ranks, a step's `depth` says on how
 * many planes beyond the own ones its result is needed. */
extern const struct level_type stencil_level;
void add_sweep(struct plan *plan, const struct grid_level *level, const float *b, const float *x,
               float *to, float weight, int depth);
/* The level's own transfers, apart from the moves of the coarse b after them and its x before. */
void add_restriction(struct plan *plan, const struct grid_level *level, struct level_vectors v,
                     float *coarse_b);
void add_coarse_ghosts(struct plan *plan, const struct grid_level *level, float *coarse_b);
void add_prolongation(struct plan *plan, const struct grid_level *level, struct level_vectors v,
                      const float *coarse);
/* These add a step with a row for each point of a level, or so many for every few of its planes. */
enum { OWN_TILES = -1 }; /* the depth of a step with totals */
void add_on_points(struct plan *plan, const struct grid_level *level, struct step step, int depth);
void add_on_slabs(struct plan *plan, const struct grid_level *level, struct step step, int rows,
                  int planes, int depth);
struct step to_depth(const struct grid_level *level, struct step step, int rows, int planes,
                     int depth);
struct shape on_own_tiles(const struct grid_level *level, struct shape points);
void add_ghost_planes(struct plan *plan, const struct grid_level *level, const float *x);

/* multigrid.c. From r on CG's rows to the finest level's b. */
void add_entry(struct plan *plan, const struct preconditioning *m, const float *r, float *b);

/* mixed.c */
extern const struct split_cycle split_grid_cycle;
float *take_leaves(struct arena *arena, const struct grid *grid);
