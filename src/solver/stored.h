/* The matrix on the device, and what is known of it. */
#ifndef SOLVER_STORED_H
#define SOLVER_STORED_H

#include "solver/descriptor.h"

struct stored {
    struct arena memory;
    struct matrix exact; /* in double: sign 2^-exponent times the caller's */
    struct matrix fast;  /* the same, as it is best multiplied in the chosen precision */
    int64_t values;      /* in either, with the padding */
    double sign;
    int exponent;
    int n;

    int64_t nonzeros;
    int uppers;   /* the diagonals above the main one that hold a nonzero, */
    int *offsets; /* and on the host their offsets, ascending after a 0 */
    bool has_diagonal;
    uint32_t warnings;
    bool was_on_host;
    int64_t bytes_needed; /* for solving, roughly, at the peak */

    /* For solving, of the scaled matrix: */
    double least_diagonal, largest;
    double stiff; /* as in struct system */
    bool has_empty_rows;
    bool closed;           /* every row sums to zero */
    double coupling;       /* the greatest sum of |a_ij| / a_ii over j != i */
    int coupling_exponent; /* the typical one of a row's sum of |a_ij| over j != i */
};

/* For solving, the matrix is scaled, and refused if its diagonal shows it to be indefinite. */
enum purpose { FOR_MULTIPLYING, FOR_SOLVING };

/* Fills in all but `fast`. Give a->memory back even after a failure. */
void store_matrix(struct queue *queue, const cgsolve_matrix *matrix, enum purpose purpose,
                  struct stored *a);

void make_fast(struct stored *a, bool single);

/* The parts of store_matrix. */
void inspect(struct arena *scratch, const struct descriptor *d, const struct source *source,
             double tolerance, enum purpose purpose, struct stored *a);
void store_sliced(struct arena *scratch, struct arena *staging, const struct descriptor *d,
                  const struct source *source, struct stored *a);

/* A CPU's cache holds few lines whose addresses are a power of two apart, as those of separate
 * diagonals often are. So it takes them a few at a time. */
static inline int diagonals_at_once(const struct queue *queue, const struct source *source, int all)
{
    return queue->device->gpu < 0 && source->stride == 1 && all > 8 ? 4 : all;
}

static inline int half_bandwidth(const struct stored *a)
{
    return a->offsets[a->uppers];
}

static inline bool overlap(const void *a, const void *b, size_t bytes)
{
    return (uintptr_t)a < (uintptr_t)b + bytes && (uintptr_t)b < (uintptr_t)a + bytes;
}

#endif
