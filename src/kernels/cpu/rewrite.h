/* A hand-written loop over a tile, which stands for one form of a kernel and gives its bits. It may
 * use fma instructions. backend.c has the table of them. */
#pragma once

#include "kernels/runtime/backend.h"

struct cpu_rewrite {
    const struct kernel *kernel;
    int form;
    enum variant variant;
    tile_loop *loop;
};

extern const struct cpu_rewrite sliced_spmv;
