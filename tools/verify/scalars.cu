#include "verify/scalars.h"

static __global__ void find_alpha(cg_scalars *scalars)
{
    scalars->alpha = scalars->rr / scalars->pq;
    scalars->minus_alpha = -scalars->alpha;
}

static __global__ void find_beta(cg_scalars *scalars)
{
    scalars->beta = scalars->next_rr / scalars->rr;
    scalars->rr = scalars->next_rr;
}

cudaError_t launch_alpha(cg_scalars *scalars, cudaStream_t stream)
{
    find_alpha<<<1, 1, 0, stream>>>(scalars);
    return cudaGetLastError();
}

cudaError_t launch_beta(cg_scalars *scalars, cudaStream_t stream)
{
    find_beta<<<1, 1, 0, stream>>>(scalars);
    return cudaGetLastError();
}
