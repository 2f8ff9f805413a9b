/* The vendor's side of each measurement, in microseconds. These need bench->vendor. */
#pragma once

#include "blocks.h"

/* NULL in a build without CUDA. */
struct vendor *rival_open(cgsolve_device *device);
void rival_close(struct vendor *vendor);

struct rival_iteration {
    double best;        /* in a graph, in the faster format */
    const char *format; /* which that is */
    double textbook;    /* from CSR, with scalars on the host */
};

/* Runs as many iterations as our shorter run did, and must come as far. */
struct rival_iteration rival_iteration(const struct bench *bench, const struct system *system,
                                       const struct iteration *ours);

/* SpMV takes the faster format, and asum stands in for the sum. */
double rival_block(const struct bench *bench, const cgsolve_matrix *csr, enum block block,
                   const struct operands *in);

/* gtsv2_nopivot, on a system with three diagonals and at least three rows. */
double rival_tridiagonal(const struct bench *bench, const struct system *system);
