/* The standard set of problems, with their targets on an H100. */
#pragma once

#include "bench.h"

struct standard {
    const char *name, *size;
    struct targets targets;
};

/* The last has no name. */
extern const struct standard standard_set[];

/* None for a problem outside the set, and only the tolerance on a CPU. */
struct targets find_targets(const struct bench *bench, const char *name, const char *size);
