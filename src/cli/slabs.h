/* Gives each rank its slab of what rank 0 has found. A rank reads that itself where the file
 * allows, and otherwise fetches it from rank 0. All ranks call these together. */
#pragma once

#include "run.h"

/* Fills in run->matrix and run->rhs. */
void read_own_system(struct run *run);

const struct vectors *read_own_vectors(struct run *run, const char *source, cgsolve_role role);
