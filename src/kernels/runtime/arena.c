#include "kernels/runtime/arena.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/runtime/backend.h"

struct piece {
    struct piece *next;
    void *memory;
    int64_t device_bytes; /* 0 for host memory */
    void (*destroy)(void *handle);
};

enum place { DEVICE, HOST, HOST_ZEROS };

static void *add_piece(struct arena *arena, int64_t count, size_t size, enum place place)
{
    const bool host = place != DEVICE;
    struct queue *queue = arena->queue;
    if (!queue_ok(queue))
        return NULL;
    /* An allocation may succeed beyond the machine's memory, and kill the process when used. */
    const double wanted = larger((double)count * (double)size, 1);
    const double room = host ? 0x1p62 : (double)(queue->device->memory_bytes - queue->device_bytes);
    struct piece *piece = wanted <= room ? calloc(1, sizeof *piece) : NULL;
    void *memory = !piece                ? NULL
                   : place == HOST_ZEROS ? calloc((size_t)wanted, 1)
                   : host                ? malloc((size_t)wanted)
                                         : queue->device->backend->allocate(queue, (size_t)wanted);
    if (!memory) {
        free(piece);
        queue_fail(queue, CGSOLVE_NO_MEMORY, "%s has no room for another %.0f bytes",
                   host ? "the host" : queue->device->name, wanted);
        return NULL;
    }
    *piece = (struct piece){arena->pieces, memory, host ? 0 : (int64_t)wanted};
    arena->pieces = piece;
    queue->device_bytes += piece->device_bytes;
    return memory;
}

void *arena_alloc(struct arena *arena, int64_t count, size_t size)
{
    return add_piece(arena, count, size, DEVICE);
}

void *arena_zeros(struct arena *arena, int64_t count, size_t size)
{
    void *memory = arena_alloc(arena, count, size);
    queue_zero(arena->queue, memory, count * size);
    return memory;
}

void *arena_host(struct arena *arena, int64_t count, size_t size)
{
    return add_piece(arena, count, size, HOST_ZEROS);
}

void *arena_host_room(struct arena *arena, int64_t count, size_t size)
{
    return add_piece(arena, count, size, HOST);
}

void *arena_copy(struct arena *arena, const void *array, int64_t count, size_t size)
{
    void *copy = arena_alloc(arena, count, size);
    queue_copy(arena->queue, copy, array, count * size);
    return copy;
}

const void *arena_to_device(struct arena *arena, const void *array, int64_t count, size_t size)
{
    return queue_on_device(arena->queue, array) ? array : arena_copy(arena, array, count, size);
}

const void *arena_to_host(struct arena *arena, const void *array, int64_t count, size_t size)
{
    if (queue_ok(arena->queue) && arena->queue->device->backend->on_host(arena->queue, array))
        return array;
    void *copy = arena_host(arena, count, size);
    queue_copy(arena->queue, copy, array, count * size);
    return copy;
}

void *arena_host_copy(struct arena *arena, const void *on_host, size_t bytes)
{
    void *copy = arena_host_room(arena, 1, bytes);
    return copy ? memcpy(copy, on_host, bytes) : NULL;
}

void *arena_handle(struct arena *arena, size_t size, void (*destroy)(void *handle))
{
    void *handle = arena_host(arena, 1, size);
    if (handle)
        arena->pieces->destroy = destroy;
    return handle;
}

void arena_adopt(struct arena *arena, struct arena *from)
{
    struct piece **end = &from->pieces;
    while (*end)
        end = &(*end)->next;
    *end = arena->pieces;
    arena->pieces = from->pieces;
    from->pieces = NULL;
}

void arena_free(struct arena *arena)
{
    while (arena->pieces) {
        struct piece *piece = arena->pieces;
        arena->pieces = piece->next;
        if (piece->destroy)
            piece->destroy(piece->memory);
        if (piece->device_bytes > 0)
            arena->queue->device->backend->release(arena->queue, piece->memory);
        else
            free(piece->memory);
        arena->queue->device_bytes -= piece->device_bytes;
        free(piece);
    }
}
