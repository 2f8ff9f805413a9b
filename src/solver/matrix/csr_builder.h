/* From entries in any order to canonical CSR, on the host. */
#pragma once

#include "solver/matrix/descriptor.h"

struct csr {
    int64_t *starts; /* n + 1 of them */
    int *columns;
    double *values;
};

struct csr_builder;
void add_entry(struct csr_builder *builder, int i, int j, double value);

/* Calls add_entry for every entry, the same each time, or fails the queue. */
typedef void entry_list(struct queue *queue, const void *context, struct csr_builder *builder);

/* Repeated entries are summed in the order that they came. */
struct csr build_csr(struct arena *arena, int n, entry_list *list, const void *context);

struct descriptor describe_csr(struct csr rows, int n, cgsolve_triangle triangle);
