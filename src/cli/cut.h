/* Copies this rank's slab out of what rank 0 holds whole. Every address that is given here is rank
 * 0's, which must keep its arrays until the ranks next agree. */
#pragma once

#include "run.h"

struct slab {
    int64_t first, length;
};
struct slab own_slab(int64_t n);

/* That slab of an array, whose items have `width` bytes, in memory from malloc. */
void *copy_from_leader(const struct run *run, const void *array, struct slab slab, size_t width);

cgsolve_matrix cut_matrix(const struct run *run, const cgsolve_matrix *whole);
const double *cut_vectors(const struct run *run, const cgsolve_file_vectors *whole);
