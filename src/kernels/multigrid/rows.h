/* The row functions of structured multigrid's cycle. */
#pragma once

#include "kernels/multigrid/dense.h"
#include "kernels/multigrid/mixed.h"
#include "kernels/multigrid/transfer.h"

#define KERNELS_IN_RUNS LEVEL_KERNELS_IN_RUNS
#define KERNELS_BY_ROWS LEVEL_KERNELS
#include "kernels/multigrid/runs.h"
