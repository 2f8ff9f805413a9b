/* Public structs begin with their size, so that they can grow from release to release. */
#ifndef SOLVER_VERSIONED_H
#define SOLVER_VERSIONED_H

#include <string.h>

#include "kernels/queue.h"

/* The size of a struct in the first release, in which `last` was its last member. */
#define FIRST_SIZE(type, last) (offsetof(type, last) + sizeof(((type *)0)->last))

/* Lays the caller's struct, if any, over the defaults in `own`. */
static inline bool take_struct(struct queue *queue, const char *name, void *own, size_t size,
                               size_t first_size, const void *callers)
{
    const uint64_t given = callers ? *(const uint64_t *)callers : size;
    if (given < first_size || given > size)
        return fail(queue, CGSOLVE_INVALID_ARGUMENT,
                    "%s.size is %llu: set it to the struct's sizeof, which is %zu in this release",
                    name, (unsigned long long)given, size);
    if (callers)
        memcpy(own, callers, given);
    return true;
}

#define TAKE_STRUCT(queue, type, last, own, callers) \
    take_struct(queue, #type, own, sizeof(type), FIRST_SIZE(type, last), callers)

/* Writes as much as the caller has room for, and says in `size` how much that was. */
static inline void give_struct(void *callers, const void *own, size_t size)
{
    uint64_t *room = callers;
    if (!room || *room < sizeof *room)
        return;
    const uint64_t written = *room < size ? *room : size;
    memcpy(callers, own, written);
    *room = written;
}

/* For a call that has nothing to work on, and so no queue. */
cgsolve_status refuse(cgsolve_error *error, cgsolve_status status, const char *message);

#endif
