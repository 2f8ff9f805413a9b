/* The caller's matrix descriptor, brought to two cases: diagonals, or canonical CSR. */
#pragma once

#include "kernels/matrix/source.h"
#include "kernels/runtime/arena.h"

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

/* `place` is arena_to_device or arena_to_host. The descriptor is not COO. */
typedef const void *placement(struct arena *arena, const void *array, int64_t count, size_t size);
struct source source_of(struct arena *arena, const struct descriptor *d, placement *place);

/* Replaces COO or any CSR by canonical CSR on the host, which is sorted and has its repeats summed,
 * or says what is wrong with its indices. */
void canonicalise(struct arena *scratch, struct descriptor *d);

static inline size_t index_size(int type)
{
    return type == CGSOLVE_INT64 ? sizeof(int64_t) : sizeof(int32_t);
}

static inline enum scalar scalar_of(int precision)
{
    return precision == CGSOLVE_SINGLE ? F32 : F64;
}
