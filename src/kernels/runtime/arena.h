/* Memory that is given back all at once, so that a failure needs no clean-up of its own. */
#pragma once

#include "kernels/runtime/queue.h"

struct arena {
    struct queue *queue;
    struct piece *pieces;
};

/* These return NULL once the queue has failed, and fail it if there is no room. */
void *arena_alloc(struct arena *arena, int64_t count, size_t size);
void *arena_zeros(struct arena *arena, int64_t count, size_t size);
void *arena_host(struct arena *arena, int64_t count, size_t size);      /* zeroed */
void *arena_host_room(struct arena *arena, int64_t count, size_t size); /* not so */
void *arena_copy(struct arena *arena, const void *array, int64_t count, size_t size);
void *arena_host_copy(struct arena *arena, const void *on_host, size_t bytes);

/* The array itself if it is already there, and otherwise a copy. */
const void *arena_to_device(struct arena *arena, const void *array, int64_t count, size_t size);
const void *arena_to_host(struct arena *arena, const void *array, int64_t count, size_t size);

/* Host memory for a handle, which is passed to `destroy` before it is freed. */
void *arena_handle(struct arena *arena, size_t size, void (*destroy)(void *handle));

/* Hands all that `from` owns over to `arena`. */
void arena_adopt(struct arena *arena, struct arena *from);

void arena_free(struct arena *arena);

/* The distance between arrays of n values that lie one after another. It keeps them aligned, has
 * room for a last whole block, and keeps equal rows from competing for one set of the cache. */
static inline int64_t pitch_for(int64_t n)
{
    return (n + 31) / 32 * 32 + 96;
}
