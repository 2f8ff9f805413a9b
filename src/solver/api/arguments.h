/* Taking in the arguments of public calls. */
#pragma once

#include "common/sized_struct.h"
#include "kernels/runtime/queue.h"

/* As READ_SIZED_STRUCT, with a refusal going to the queue. */
#define TAKE_STRUCT(queue, type, last, own, callers) \
    take_struct(queue, #type, own, sizeof(type), FIRST_SIZE(type, last), callers)

static inline bool take_struct(struct queue *queue, const char *name, void *own, size_t size,
                               size_t first_size, const void *callers)
{
    cgsolve_error why;
    return read_sized_struct(name, own, size, first_size, callers, &why) ||
           queue_fail(queue, CGSOLVE_INVALID_ARGUMENT, "%s", why.message);
}

static inline void check_precision(struct queue *queue, int precision)
{
    if (!cgsolve_precision_name(precision))
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT, "there is no precision %d", precision);
}

static inline void check_memory(struct queue *queue, const char *name, int64_t memory)
{
    if (memory != CGSOLVE_HOST_MEMORY && memory != CGSOLVE_DEVICE_MEMORY)
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT, "%s is %lld, which is no cgsolve_memory", name,
                   (long long)memory);
}

static inline void take_callback(struct queue *queue, const char *name,
                                 const cgsolve_callback *callers, cgsolve_callback *own)
{
    if (TAKE_STRUCT(queue, cgsolve_callback, memory, own, callers) && !own->apply)
        queue_fail(queue, CGSOLVE_INVALID_ARGUMENT, "%s has no function to apply", name);
    check_memory(queue, "cgsolve_callback.memory", own->memory);
}

static inline bool overlap(const void *a, const void *b, size_t bytes)
{
    return (uintptr_t)a < (uintptr_t)b + bytes && (uintptr_t)b < (uintptr_t)a + bytes;
}

/* For a call that has nothing to work on, and so no queue. */
cgsolve_status refuse(cgsolve_error *error, cgsolve_status status, const char *message);
