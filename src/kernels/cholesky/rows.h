/* The row functions of band Cholesky. */
#pragma once

#include "kernels/cholesky/ordering.h"
#include "kernels/cholesky/reduction.h"

#define COMPILED_KERNELS CHOLESKY_KERNELS
