/* The row functions that serve several solves. */
#pragma once

#if REAL_BITS == 64
#include "kernels/sharing/product.h"
#define COMPILED_KERNELS(KERNEL) BUNDLE_KERNELS(KERNEL) SHARED_PRODUCTS(KERNEL)
#else
#include "kernels/sharing/sweeps.h"
#define COMPILED_KERNELS(KERNEL) BUNDLE_KERNELS(KERNEL) SHARED_SWEEPS(KERNEL)
#endif
