// Finishing the sums of a step that updates no scalars.
#include "kernels/cuda/finish.cuh"

struct alignas(int) no_scalars {
};

ROW void update_scalars(int, no_scalars *, const double *)
{
}

int launch_fold(const launch *launch, const tile_sums *sums)
{
    return launch_finish<no_scalars>(launch, sums);
}

cudaError_t probe_kernels(gpu_properties *gpu)
{
    cudaFuncAttributes attributes = {};
    const cudaError_t status = cudaFuncGetAttributes(&attributes, finish<no_scalars>);
    // Code compiled for an older GPU does not wait for its turn, wherever it runs. Graphs keep
    // the overlap from CUDA 12.3 on.
    int driver = 0;
    cudaDriverGetVersion(&driver);
    gpu->overlaps = attributes.ptxVersion >= 90 && CUDART_VERSION >= 12030 && driver >= 12030;
    return status;
}
