/* Memory that is given back all at once, so that a failure needs no clean-up of its own. */
#ifndef SOLVER_ARENA_H
#define SOLVER_ARENA_H

#include "kernels/backend.h"

struct arena {
    struct queue *queue;
    struct piece *pieces;
};

/* These return NULL once the queue has failed, and fail it if there is no room. */
void *take(struct arena *arena, int64_t count, size_t size);
void *take_zeros(struct arena *arena, int64_t count, size_t size);
void *take_host(struct arena *arena, int64_t count, size_t size); /* zeroed */

/* The array itself if it is already there, and otherwise a copy. */
const void *to_device(struct arena *arena, const void *array, int64_t count, size_t size);
const void *to_host(struct arena *arena, const void *array, int64_t count, size_t size);

void give_back(struct arena *arena);

/* The distance between arrays of n values that lie one after another. It keeps them aligned, has
 * room for a last whole block, and keeps equal rows from competing for one set of the cache. */
static inline int64_t pitch_for(int n)
{
    return ((int64_t)n + 31) / 32 * 32 + 96;
}

#endif
