/* From entries in any order to sorted rows, on the host. */
#ifndef SOLVER_ROWS_H
#define SOLVER_ROWS_H

#include "solver/descriptor.h"

struct rows {
    int64_t *starts; /* n + 1 of them */
    int *columns;
    double *values;
};

struct collector;
void add_entry(struct collector *collector, int i, int j, double value);

/* Calls add_entry for every entry, the same each time, or fails the queue. */
typedef void entry_list(struct queue *queue, const void *context, struct collector *collector);

/* Repeated entries are summed in the order that they came. */
struct rows collect_rows(struct arena *arena, int n, entry_list *list, const void *context);

struct descriptor describe_rows(struct rows rows, int n, cgsolve_triangle triangle);

#endif
