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

/* Looks at no more than the ends of the large arrays. `is_part` says that there are other ranks. */
bool read_descriptor(struct arena *scratch, const cgsolve_matrix *matrix, bool is_part,
                     struct descriptor *d);

int64_t descriptor_bytes(const struct descriptor *d);

/* The arrays on the device, but for the rows of COO. */
struct source source_of(struct arena *staging, const struct descriptor *d);

static inline size_t index_size(int type)
{
    return type == CGSOLVE_INT64 ? sizeof(int64_t) : sizeof(int32_t);
}

static inline enum scalar scalar_of(int precision)
{
    return precision == CGSOLVE_SINGLE ? F32 : F64;
}
