/* What the comparisons share. Their bounds rest on one fact: a sum of m products, in any order and
 * with or without fma, is off by at most m u times the sum of their magnitudes, where u is the
 * unit roundoff. Two such sums differ by at most twice that. */
#pragma once

#include <float.h>

#include "verify/compare.h"
#include "verify/vendor.h"

#define DOUBLE_ROUNDOFF (DBL_EPSILON / 2)

struct trial {
    struct vendor vendor;
    cgsolve_device *device;
    const cgsolve_matrix *csr;
    int n;
    cgsolve_precision precision;
    double roundoff;
    double underflow; /* the most that one operation can lose to it */
};

/* Ax by cuSPARSE, from the host into a new host array. */
double *their_product(const struct trial *t, const double *x, cgsolve_precision precision);

/* The count of terms in row i, and the sum of their magnitudes; a NULL x is all ones. */
int weigh_row(const cgsolve_matrix *csr, int i, const double *x, double *weight);

/* Each fills in its part of the verdict. */
void compare_blocks(const struct trial *t, struct verdict *verdict);
void compare_solves(const struct trial *t, struct verdict *verdict);
