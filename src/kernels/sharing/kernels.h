/* Kernels that make one pass over a matrix for several solves. Each gives every solve the bits of
 * the kernel that it stands for. */
#pragma once

#include "kernels/amg/kernels.h"
#include "kernels/blas/kernels.h"

enum { SHARERS = 8 };

/* The vectors that the matrix multiplies. The last of them fills the places past `count`. A GPU
 * reads them where they are, and a CPU from a copy in which their values lie side by side. */
struct bundle {
    int count;
    const void *each[SHARERS];
    void *interleaved;
};

struct shared_product {
    struct bundle x;
    struct product each[SHARERS];
};

struct shared_relaxation {
    struct bundle x;
    struct relaxation each[SHARERS];
};

struct shared_smoothing {
    struct bundle x;
    struct block_smoothing each[SHARERS];
};

#define SLICED_FORM(F) F(SLICED)
#define WIDE_TEAMS(F) F(ANY) F(WHOLE_WARP)

// clang-format off
#define BUNDLE_KERNELS(KERNEL)                                                                     \
    KERNEL(INTERLEAVE,    interleave_row,    bundle,            ONE_FORM,    0)
#define SHARED_PRODUCTS(KERNEL)                                                                    \
    KERNEL(SHARED_SPMV,   shared_spmv_row,   shared_product,    SLICED_FORM, 0)
#define SHARED_SWEEPS(KERNEL)                                                                      \
    KERNEL(SHARED_RELAX,  shared_relax_row,  shared_relaxation, WIDE_TEAMS,  TEAMS)                \
    KERNEL(SHARED_DEFECT, shared_defect_row, shared_smoothing,  BLOCK_FORMS, TEAMS | MANY_REGISTERS)\
    KERNEL(SHARED_SMOOTH, shared_smooth_row, shared_smoothing,  BLOCK_FORMS, TEAMS | MANY_REGISTERS)
// clang-format on

BUNDLE_KERNELS(DECLARE_BOTH)
SHARED_PRODUCTS(DECLARE_F64)
SHARED_SWEEPS(DECLARE_F32)
