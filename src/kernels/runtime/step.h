/* A step is one kernel over some rows. It leaves the sums of its tiles, which are then folded into
 * its totals, and those may update scalars on the device. */
#pragma once

#include "kernels/runtime/kernel.h"

/* Where rows start in some array, as 32-bit or 64-bit integers. */
struct extents {
    const void *starts;
    bool wide;
};

struct shape {
    int rows;
    enum scalar real; /* the type of the arithmetic */
    int form;
    int reach;    /* no row looks further than this from itself; 0 if it needs no bounds tests */
    int row_cost; /* about how many multiply-adds a row takes; 0 for a few */
    struct extents extents; /* for teams, if some rows may be long */

    /* For several ranks. Rows before `first` need not run, and the tiles begin there. Teams know
     * nothing of it. With a share, the totals are those of all ranks' own tiles. */
    int first;
    const struct share *share;
};

CONSTANT int rows_to_run(const struct shape *shape)
{
    return shape->rows - shape->first;
}

ROW int start_of_tile(const struct shape *shape, int tile)
{
    return shape->first + tile * TILE;
}

ROW int length_of_tile(const struct shape *shape, int tile)
{
    return rows_in_tile(rows_to_run(shape), tile);
}

/* Where on a grid a step's rows lie. They come in slabs. A row writes only within its own slab, and
 * reads at most `reach` points beyond it, round the grid's ends. All steps on a grid share that. */
struct footprint {
    int points; /* of the grid, or 0 if the step has none */
    int reach;
    int slab_rows;
    int64_t slab_points;
};

struct tile_sums;

/* Code that one thread runs on a step's totals, compiled for each back end. */
struct updater {
    void (*on_cpu)(int which, void *scalars, const double *totals);
    int (*on_gpu)(const struct launch *launch, const struct tile_sums *sums); /* folds, too */
};

struct scalar_update {
    const struct updater *by; /* NULL for none */
    int which;
    void *scalars;
};

struct step {
    const struct kernel *kernel;
    struct shape shape; /* with a form that the kernel has, or NO_SUCH_FORM */
    const void *in;
    const int *skip; /* if given and set when the step is reached, it does nothing */
    bool backwards;  /* last tile first, as the end of the pass before is still in the cache */
    double *totals;  /* where they go, if anywhere */
    struct scalar_update then;
    const struct rewritten *rewritten; /* the back end's, in a prepared loop */
    struct footprint footprint;
};

/* What a step has left to be finished. Total t of tile k is partials[t * pitch + k]. */
struct tile_sums {
    double *partials;
    int pitch, tiles, traits;
    const int *skip;
    double *totals;
    struct scalar_update then;
};

static inline struct shape vector_shape(int n, enum scalar real)
{
    const struct shape shape = {n, real, ANY, 0, 0};
    return shape;
}

/* Teams that suit rows with this many entries in all. `starts` may be NULL if none is long. */
EXTERN struct shape team_shape(int rows, enum scalar real, int64_t entries, const int64_t *starts);

/* Larger teams, for a kernel that stores each entry: a lone lane stores a small part of a line. */
EXTERN struct shape for_storing(struct shape teams);

ROW int64_t index_at(const void *array, bool wide, int64_t at)
{
    return wide ? ((const int64_t *)array)[at] : ((const int32_t *)array)[at];
}

/* On a GPU, a whole warp takes a row with more entries than this. So it is also a part of the order
 * of a team's sums, on any device. */
enum { LONG_ROW = 128 };

ROW bool is_long_row(struct extents rows, int i)
{
    return rows.starts &&
           index_at(rows.starts, rows.wide, i + 1) - index_at(rows.starts, rows.wide, i) > LONG_ROW;
}

EXTERN struct step make_step(const struct kernel *const *by_type, struct shape shape,
                             const void *in);

/* The inputs are a struct of the kernel's own type, or its initialiser. They last to the end of
 * the block, so run the step or add it to a plan there. */
#define STEP(id, shape, ...) make_step(id, shape, (const id##_inputs[1]){__VA_ARGS__})

static inline bool is_kernel(const struct step *step, const struct kernel *const *by_type)
{
    return step->kernel == by_type[step->shape.real];
}

/* The tile is whole, and none of its rows looks past either end. */
ROW bool is_inner(struct shape shape, int tile)
{
    const int first = start_of_tile(&shape, tile);
    return first >= shape.reach && first + TILE <= shape.rows - shape.reach;
}
