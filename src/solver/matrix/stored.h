/* The matrix on the device, and what is known of it. */
#pragma once

#include "kernels/matrix/kernels.h"
#include "kernels/runtime/backend.h"
#include "solver/matrix/descriptor.h"
#include "solver/matrix/operator.h"

struct stored_matrix {
    struct arena memory;
    struct matrix reference; /* in double, for the true residual and for set-up */
    struct matrix working;   /* the same, as it is best multiplied in the chosen precision */
    int64_t values;          /* in either, with the padding */
    struct properties known; /* for solving; otherwise only the sign is set */
    int n;

    int64_t nonzeros;
    int uppers;   /* the diagonals above the main one that hold a nonzero, */
    int *offsets; /* and on the host their offsets, ascending after a 0 */
    bool has_diagonal;
    uint32_t warnings;
    bool was_on_host;
    int64_t bytes_needed; /* for solving, roughly, at the peak */
};

/* For solving, the matrix is scaled, and refused if its diagonal shows it to be indefinite. */
enum purpose { FOR_MULTIPLYING, FOR_SOLVING };

/* Fills in all but the working copy. Free a->memory even after a failure. */
void store_matrix(struct queue *queue, const cgsolve_matrix *matrix, enum purpose purpose,
                  struct stored_matrix *a);

void make_working_copy(struct stored_matrix *a, enum scalar type);

static inline struct matrix matrix_in(const struct stored_matrix *a, enum scalar type)
{
    return a->working.shape.real == type ? a->working : a->reference;
}

static inline int half_bandwidth(const struct stored_matrix *a)
{
    return a->offsets[a->uppers];
}

/* The parts of store_matrix. */
void validate(struct arena *scratch, const struct descriptor *d, const struct source *source,
              enum purpose purpose, struct stored_matrix *a);
void store_sliced(struct arena *scratch, struct arena *staging, const struct descriptor *d,
                  const struct source *source, struct stored_matrix *a);

/* Each of the caller's diagonals is read beside its mirror, or beside our copy of it. */
static inline int diagonals_at_once(const struct queue *queue, const struct source *source, int all)
{
    const int arrays = queue->device->tuning.arrays_at_once;
    return source->stride == 1 && all > arrays ? arrays / 2 : all;
}

/* A step over the caller's rows, which have about this many entries in all. */
static inline struct shape source_shape(int rows, int64_t entries)
{
    return (struct shape){rows, F64, .row_cost = (int)smaller((double)entries / rows, rows)};
}
