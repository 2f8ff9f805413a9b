/* A build without CUDA has no rival, so nothing of the vendor's is ever measured. */
#include <math.h>

#include "rival.h"

struct vendor *rival_open(cgsolve_device *device)
{
    (void)device;
    return NULL;
}

void rival_close(struct vendor *vendor)
{
    (void)vendor;
}

struct rival_iteration rival_iteration(const struct bench *bench, const struct system *system,
                                       const struct iteration *ours)
{
    (void)bench, (void)system, (void)ours;
    return (struct rival_iteration){.best = NAN, .textbook = NAN};
}

double rival_block(const struct bench *bench, const cgsolve_matrix *csr, enum block block,
                   const struct operands *in)
{
    (void)bench, (void)csr, (void)block, (void)in;
    return NAN;
}

double rival_tridiagonal(const struct bench *bench, const struct system *system)
{
    (void)bench, (void)system;
    return NAN;
}
