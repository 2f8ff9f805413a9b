/* CG's scalars on the device. cuBLAS cannot divide there, so two one-thread kernels do. */
#pragma once

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

struct cg_scalars {
    double one, rr, next_rr, pq, alpha, minus_alpha, beta;
};

cudaError_t launch_alpha(struct cg_scalars *scalars, cudaStream_t stream);
cudaError_t launch_beta(struct cg_scalars *scalars, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
