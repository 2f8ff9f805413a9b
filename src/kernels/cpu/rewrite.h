/* A hand-written loop over a tile, which stands for some forms of a kernel and gives its bits. It
 * is cloned as in clones.h. tiles.c has the table of them. */
#pragma once

#include "kernels/cpu/clones.h"
#include "kernels/runtime/backend.h"

struct cpu_rewrite {
    const struct kernel *kernel;
    const int *forms; /* ends with NO_SUCH_FORM */
    enum variant variant;
    struct clones loop;
};

extern const struct cpu_rewrite sliced_spmv, shared_slices, line_restriction, line_prolongation,
    leaf_sums;
