/* Public structs begin with their size and grow only at their ends, so a caller built against any
 * release can be served. Both libraries read and write such structs through this header. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "cgsolve.h"

/* The size of a struct in the release that introduced it, when `last` was its last member. */
#define FIRST_SIZE(type, last) (offsetof(type, last) + sizeof(((type *)0)->last))

/* Lays the caller's struct, if any, over the defaults in `own`, so members that the caller's
 * release lacked keep their defaults. A size outside first_size..size is refused: `own` is left as
 * it was, and `why`, unless it is NULL, explains. */
static inline bool read_sized_struct(const char *name, void *own, size_t size, size_t first_size,
                                     const void *callers, cgsolve_error *why)
{
    if (!callers)
        return true;
    const uint64_t given = *(const uint64_t *)callers;
    if (given < first_size || given > size) {
        if (why)
            snprintf(why->message, sizeof why->message,
                     "%s.size is %llu: set it to the struct's sizeof, which is %zu in this release",
                     name, (unsigned long long)given, size);
        return false;
    }
    memcpy(own, callers, given);
    return true;
}

/* `last` is as in FIRST_SIZE: it stays the same when the struct grows. */
#define READ_SIZED_STRUCT(type, last, own, callers, why) \
    read_sized_struct(#type, own, sizeof(type), FIRST_SIZE(type, last), callers, why)

/* Writes as much as the caller has room for, and says in its `size` how much that was. */
static inline void write_sized_struct(void *callers, const void *own, size_t size)
{
    uint64_t *room = callers;
    if (!room || *room < sizeof *room)
        return;
    const uint64_t written = *room < size ? *room : size;
    memcpy(callers, own, written);
    *room = written;
}
