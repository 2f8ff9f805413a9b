/* What CG's coefficients tell of the matrix and of the error, at no cost to the iteration. */
#pragma once

#include "cgsolve.h"
#include "kernels/cg/state.h"

enum { MOST_COEFFICIENTS = 32768 };

/* An earlier iteration, and how far the squared energy norm of the error has fallen since. */
struct checkpoint {
    double residual_norm, error_drop;
};

struct coefficients {
    /* The first restart's. They are the Cholesky factor of Lanczos's tridiagonal matrix. */
    struct lanczos_step {
        double alpha, beta;
    } * steps;
    int count;
    bool complete;

    struct checkpoint older, newer;
    double residual_norm;
    double energy; /* x.b, which is x.Ax for the solution */
};

void note_iteration(struct coefficients *c, const struct log_entry *entry, double first_norm);
void copy_coefficients(struct coefficients *to, const struct coefficients *from);
cgsolve_estimates estimates_from(const struct coefficients *c);
