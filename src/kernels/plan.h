/* A step is one kernel over some rows. The solver writes the method as plans, which are arrays of
 * steps, and a back end runs them as loops, as a graph, or as one kernel. */
#ifndef KERNELS_PLAN_H
#define KERNELS_PLAN_H

#include "kernels/inputs/cg.h"
#include "kernels/inputs/cholesky.h"
#include "kernels/inputs/multigrid.h"
#include "kernels/inputs/source.h"
#include "kernels/list.h"

#define NAME_OF(id, ...) id,
enum kernel { KERNELS(NAME_OF, NAME_OF) KERNEL_COUNT };

enum { MOST_STORES = 4, MOST_TOTALS = 8 };

union inputs {
    struct shape shape;
    struct product product;
    struct vectors vectors;
    struct iteration iteration;
    struct system system;
    struct inspection inspection;
    struct storing storing;
    struct slicing slicing;
    struct row_kinds row_kinds;
    struct finest finest;
    struct smoothing smoothing;
    struct halving halving;
    struct transfer transfer;
    struct reduction reduction;
};

struct step {
    enum kernel kernel;
    int rows;
    bool single;
    bool backwards;  /* last tile first, as the end of the pass before is still in the cache */
    const int *skip; /* if given and set when the step is reached, it does nothing */
    void *out[MOST_STORES];
    double *totals; /* where they go, if anywhere */
    enum decision then;
    struct cg_state *state;
    union inputs in;
};

/* For a step that has forms: the tile is whole, and none of its rows looks past either end. */
ROW bool is_inner(const struct step *step, int tile)
{
    const int reach = step->in.shape.reach;
    return tile * TILE >= reach && (tile + 1) * TILE <= step->rows - reach;
}

/* A row's results: values for out[0 .. stores), a float for the array after those, and terms. */
struct outputs {
    int stores, narrow, sums, maxima;
};

#define PLAIN_OUTPUTS(id, function, member, ...)      \
    case id: {                                        \
        const struct outputs outputs = {__VA_ARGS__}; \
        return outputs;                               \
    }
#define SHAPED_OUTPUTS(id, function, member, FORMS, ...) \
    PLAIN_OUTPUTS(id, function, member, __VA_ARGS__)

CONSTANT struct outputs outputs_of(enum kernel kernel, int form)
{
    switch (kernel) {
    default:
        KERNELS(PLAIN_OUTPUTS, SHAPED_OUTPUTS)
    }
}

#endif
