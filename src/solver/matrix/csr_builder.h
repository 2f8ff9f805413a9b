/* From entries in any order to canonical CSR, on the host. */
#pragma once

#include "solver/matrix/descriptor.h"

struct csr {
    int64_t *starts; /* n + 1 of them */
    int *columns;
    double *values;
};

void add_entry(const struct csr *rows, int i, int j, double value);

/* Calls add_entry for every entry, or fails the queue. It runs twice: to count, and to place. */
typedef void entry_list(struct queue *queue, const void *context, const struct csr *rows);

/* Repeated entries are summed in the order that they came. */
struct csr build_csr(struct arena *arena, int n, entry_list *list, const void *context);

struct descriptor describe_csr(struct csr rows, int n, cgsolve_triangle triangle);
