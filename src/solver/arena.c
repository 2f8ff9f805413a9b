#include "solver/arena.h"

#include <stdlib.h>

struct piece {
    struct piece *next;
    void *memory;
    int64_t device_bytes; /* 0 for host memory */
};

static void *take_piece(struct arena *arena, int64_t count, size_t size, bool host)
{
    struct queue *queue = arena->queue;
    if (!ok(queue))
        return NULL;
    /* An allocation may succeed beyond the machine's memory, and kill the process when used. */
    const double wanted = larger((double)count * (double)size, 1);
    const double room = host ? 0x1p62 : (double)(queue->device->memory_bytes - queue->device_bytes);
    struct piece *piece = wanted <= room ? calloc(1, sizeof *piece) : NULL;
    void *memory = !piece ? NULL
                   : host ? calloc((size_t)wanted, 1)
                          : queue->device->backend->allocate(queue, (size_t)wanted);
    if (!memory) {
        free(piece);
        fail(queue, CGSOLVE_NO_MEMORY, "%s has no room for another %.0f bytes",
             host ? "the host" : queue->device->name, wanted);
        return NULL;
    }
    *piece = (struct piece){arena->pieces, memory, host ? 0 : (int64_t)wanted};
    arena->pieces = piece;
    queue->device_bytes += piece->device_bytes;
    return memory;
}

void *take(struct arena *arena, int64_t count, size_t size)
{
    return take_piece(arena, count, size, false);
}

void *take_zeros(struct arena *arena, int64_t count, size_t size)
{
    void *memory = take(arena, count, size);
    zero_bytes(arena->queue, memory, count * size);
    return memory;
}

void *take_host(struct arena *arena, int64_t count, size_t size)
{
    return take_piece(arena, count, size, true);
}

static const void *moved(struct arena *arena, const void *array, int64_t count, size_t size,
                         bool host)
{
    void *copy = take_piece(arena, count, size, host);
    copy_bytes(arena->queue, copy, array, count * size);
    return copy;
}

const void *to_device(struct arena *arena, const void *array, int64_t count, size_t size)
{
    return on_device(arena->queue, array) ? array : moved(arena, array, count, size, false);
}

const void *to_host(struct arena *arena, const void *array, int64_t count, size_t size)
{
    return on_host(arena->queue, array) ? array : moved(arena, array, count, size, true);
}

void give_back(struct arena *arena)
{
    while (arena->pieces) {
        struct piece *piece = arena->pieces;
        arena->pieces = piece->next;
        if (piece->device_bytes > 0)
            arena->queue->device->backend->release(arena->queue, piece->memory);
        else
            free(piece->memory);
        arena->queue->device_bytes -= piece->device_bytes;
        free(piece);
    }
}
