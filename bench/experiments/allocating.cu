/* What does allocating outside the loop buy? Each step here needs a temporary vector: it copies x
 * there, and adds that to y. */
#include <initializer_list>

#include "experiments/lab.cuh"

static void compare(const lab *lab, int n)
{
    const auto stream = static_cast<cudaStream_t>(lab->gpu.stream);
    const size_t bytes = n * sizeof(double);
    const double gain = ALPHA * noise_sum(lab, 0, n, 1);
    const auto way = [&](const char *name) {
        return variant{"allocating", name, CGSOLVE_DOUBLE, n, 5.0 * bytes, gain};
    };
    double *temporary;
    const auto step = [&] {
        CUDA(cudaMemcpyAsync(temporary, lab->noise[CGSOLVE_DOUBLE], bytes, cudaMemcpyDeviceToDevice,
                             stream));
        launch(lab, plain_axpy<double>, n, ALPHA, temporary, static_cast<double *>(lab->scratch));
    };

    CUDA(cudaMalloc(&temporary, bytes));
    attempt(lab, way("once, before the loop"), step);
    CUDA(cudaFree(temporary));

    attempt(lab, way("cudaMalloc in every step"), [&] {
        CUDA(cudaMalloc(&temporary, bytes));
        step();
        CUDA(cudaFree(temporary));
    });
    attempt(lab, way("cudaMallocAsync in every step"), [&] {
        CUDA(cudaMallocAsync(&temporary, bytes, stream));
        step();
        CUDA(cudaFreeAsync(temporary, stream));
    });
}

/* By default the pool behind cudaMallocAsync hands its memory back whenever the host waits. */
static void keep_pool_warm()
{
    int gpu;
    cudaMemPool_t pool;
    uint64_t everything = UINT64_MAX;
    CUDA(cudaGetDevice(&gpu));
    CUDA(cudaDeviceGetMemPool(&pool, gpu));
    CUDA(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &everything));
}

void ask_allocating(const lab *lab)
{
    keep_pool_warm();
    for (const int n : {1 << 24, 1 << 16})
        compare(lab, n);
}
