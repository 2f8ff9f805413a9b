/* The caller's matrix descriptor, checked and brought to two cases: diagonals, or tidy rows. */
#ifndef SOLVER_DESCRIPTOR_H
#define SOLVER_DESCRIPTOR_H

#include "solver/arena.h"

struct descriptor {
    cgsolve_matrix matrix; /* with its defaults filled in; CSC has become the transpose's CSR */
    bool transposed;
    int64_t values;                    /* the extent of that array */
    struct source_diagonal *diagonals; /* on the host, those that count, in ascending order */
    int count;
};

/* Looks at no more than the ends of the large arrays. */
bool read_descriptor(struct arena *scratch, const cgsolve_matrix *matrix, struct descriptor *d);

int64_t descriptor_bytes(const struct descriptor *d);

/* `place` is to_device or to_host. The descriptor is not COO. */
typedef const void *placement(struct arena *arena, const void *array, int64_t count, size_t size);
struct source source_of(struct arena *arena, const struct descriptor *d, placement *place);

/* Replaces COO or untidy CSR by sorted CSR on the host, with repeats summed, or says what is
 * wrong with its indices. */
void tidy(struct arena *scratch, struct descriptor *d);

static inline size_t index_size(int type)
{
    return type == CGSOLVE_INT64 ? sizeof(int64_t) : sizeof(int32_t);
}

static inline size_t value_size(int type)
{
    return type == CGSOLVE_SINGLE ? sizeof(float) : sizeof(double);
}

#endif
