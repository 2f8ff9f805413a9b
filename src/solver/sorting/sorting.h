/* Laying sparse rows out on the device: count their entries, sum the counts, place, and sort. */
#pragma once

#include "kernels/runtime/arena.h"

/* Turns `rows` counts into the rows + 1 starts, from `first` on, and returns the last of them. */
int64_t counts_to_starts(struct queue *queue, int64_t *counts, int rows, int64_t first);

/* Sorts each row's keys, of which there are `count` in all. */
void sort_rows(struct queue *queue, const int64_t *starts, int rows, uint64_t *keys, int64_t count);

/* On the host. Sorts the items, which may be NULL, drops the repeats, and returns how many are
 * left. */
int64_t sort_distinct(void *items, int64_t count, size_t size,
                      int (*order)(const void *, const void *));
int by_int64(const void *a, const void *b); /* of an item, or at its start */
