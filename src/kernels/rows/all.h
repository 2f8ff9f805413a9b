/* The row functions of this precision, and the list from which a back end stamps its loops. */
#ifndef KERNELS_ROWS_ALL_H
#define KERNELS_ROWS_ALL_H

#include "kernels/rows/blocks.h"
#include "kernels/rows/iteration.h"

#if SINGLE
#include "kernels/rows/coarsening.h"
#include "kernels/rows/cycle.h"
#define OWN_KERNELS(PLAIN, SHAPED) SINGLE_KERNELS(PLAIN, SHAPED)
#define IN_THIS_PRECISION(name) name##_single
#else
#include "kernels/rows/analysis.h"
#include "kernels/rows/cholesky.h"
#include "kernels/rows/finest.h"
#include "kernels/rows/intake.h"
#include "kernels/rows/slicing.h"
#include "kernels/rows/system.h"
#define OWN_KERNELS(PLAIN, SHAPED) DOUBLE_KERNELS(PLAIN, SHAPED)
#define IN_THIS_PRECISION(name) name##_double
#endif

#define COMPILED_KERNELS(PLAIN, SHAPED) SHARED_KERNELS(PLAIN, SHAPED) OWN_KERNELS(PLAIN, SHAPED)

#endif
