/* A problem's matrix, written out in new host arrays of doubles. */
#pragma once

#include "cgsolve.h"
#include "generate/problems.h"

/* The nonzeros of both triangles as CSR, with ascending columns and int32_t indices from 0. */
cgsolve_matrix problem_csr(const struct problem *problem);

/* Diagonals in ascending order of offset if the problem is banded, and otherwise problem_csr. */
cgsolve_matrix problem_matrix(const struct problem *problem);

/* Describes CSR arrays of the kind that problem_csr makes, and takes them over. */
cgsolve_matrix csr_matrix(int64_t n, const int32_t *pointers, const int32_t *columns,
                          const double *values);

/* The count as an int32_t. Quits if it does not fit. */
int32_t require_32_bits(int64_t entries);

void matrix_free(cgsolve_matrix *matrix);
