/* A hand-written loop over a tile, which stands for one form of a kernel and gives its bits. It is
 * cloned as in clones.h. backend.c has the table of them. */
#pragma once

#include "kernels/cpu/clones.h"
#include "kernels/runtime/backend.h"

struct cpu_rewrite {
    const struct kernel *kernel;
    int form;
    enum variant variant;
    struct clones loop;
};

extern const struct cpu_rewrite sliced_spmv;
