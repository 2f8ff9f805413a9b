/* Any matrix in the one form that both cuSPARSE and we take. */
#pragma once

#include "cgsolve.h"

/* The symmetric matrix that a valid descriptor of host arrays stands for, in the form of
 * problem_csr. It is scaled by a power of two so that its largest value, in [1, 2), fits a float.
 * Release it with matrix_free. */
cgsolve_matrix symmetric_csr(const cgsolve_matrix *matrix);
