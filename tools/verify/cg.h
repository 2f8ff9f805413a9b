/* Plain CG from cuSPARSE and cuBLAS, in the textbook's form and at its fastest. */
#pragma once

#include "verify/vendor.h"

struct vendor_cg {
    struct vendor_product product; /* q = A p */
    int n;
    void *x, *r, *p, *q;
    double rr;                  /* r.r, as the textbook form last saw it */
    struct cg_scalars *scalars; /* the graph's, on the device */
};

struct vendor_cg vendor_cg_create(const struct vendor *vendor, const cgsolve_matrix *csr,
                                  enum vendor_format format, cgsolve_precision precision);
void vendor_cg_destroy(struct vendor_cg *cg);

/* x = 0 and r = p = b, ready for either form. b has the precision of the matrix. */
void vendor_cg_start(struct vendor_cg *cg, const void *b);

/* The textbook form, with its scalars on the host. Iterates until the updated residual is within
 * the tolerance, at most `limit` times, and returns the count. */
int64_t vendor_cg_iterate(struct vendor_cg *cg, double tolerance, int64_t limit);

/* The fastest form, in double only: a graph of that many iterations, with its scalars on the
 * device and no stopping test. Leaves the vectors in need of a new start. */
cudaGraphExec_t vendor_cg_capture(struct vendor_cg *cg, const double *b, int64_t iterations);
