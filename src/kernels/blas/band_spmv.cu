// The product with a wide band. Each stored value serves two rows, so a block copies its window of
// every diagonal, and of the vector, into shared memory, and reads both uses from there.
#include <cuda_pipeline_primitives.h>

#include "kernels/blas/kernels.h"
#include "kernels/cuda/fold.cuh"
#include "kernels/cuda/rewrite.h"

namespace
{

constexpr int WINDOW_ROWS = 128;
constexpr int COPY_BYTES = 16;

// The rows before a block's own that it needs, rounded so that copies stay aligned.
__host__ __device__ int halo_of(int reach)
{
    return (reach + 3) / 4 * 4;
}

size_t window_bytes(const matrix &a)
{
    const size_t halo = halo_of(a.shape.reach);
    const size_t values = (a.uppers + 1) * (WINDOW_ROWS + halo) + WINDOW_ROWS + 2 * halo;
    return values * size_of(a.shape.real) + (a.uppers + 1) * sizeof(int);
}

template <class real>
__global__ __launch_bounds__(WINDOW_ROWS) void multiply_band(const __grid_constant__ product in,
                                                             const int *skip)
{
    extern __shared__ __align__(COPY_BYTES) char memory[];
    constexpr int at_once = COPY_BYTES / sizeof(real);
    const matrix &a = in.a;
    const int halo = halo_of(a.shape.reach), pitch = WINDOW_ROWS + halo;
    const int first = blockIdx.x * WINDOW_ROWS, t = threadIdx.x;
    real *values = reinterpret_cast<real *>(memory) + halo; // [d * pitch + row - first]
    real *x = values + (a.uppers + 1) * pitch;              // [row - first]
    int *offsets = reinterpret_cast<int *>(x + pitch);

    wait_for_turn();
    if (skip && *skip)
        return;
    // A warp to a diagonal. Stored diagonals are padded with zeros to whole copies.
    for (int d = t / WARP; d <= a.uppers; d += WINDOW_ROWS / WARP) {
        const real *diagonal = static_cast<const real *>(a.values) + d * a.pitch + first;
        for (int k = t % WARP * at_once - halo; k < WINDOW_ROWS; k += WARP * at_once)
            if (first + k >= 0 && first + k < a.n)
                __pipeline_memcpy_async(&values[d * pitch + k], &diagonal[k], COPY_BYTES);
            else
                *reinterpret_cast<int4 *>(&values[d * pitch + k]) = {};
    }
    __pipeline_commit();
    for (int k = t - halo; k < pitch; k += WINDOW_ROWS)
        x[k] = first + k >= 0 && k < a.n - first ? static_cast<const real *>(in.x)[first + k] : 0;
    for (int d = t; d <= a.uppers; d += WINDOW_ROWS)
        offsets[d] = a.offsets[d];
    __pipeline_wait_prior(0);
    __syncthreads();

    real sum = 0;
#pragma unroll 8
    for (int d = a.uppers; d > 0; d--)
        sum = fma(values[d * pitch + t - offsets[d]], x[t - offsets[d]], sum);
#pragma unroll 8
    for (int d = 0; d <= a.uppers; d++)
        sum = fma(values[d * pitch + t], x[t + offsets[d]], sum);
    if (first + t < a.n)
        static_cast<real *>(in.y)[first + t] = sum;
}

// Two blocks must share a multiprocessor, so that one loads while the other computes.
int match(const gpu_properties *gpu, const step *step, int)
{
    if (!is_kernel(step, SPMV) && !is_kernel(step, SPMV_DOT))
        return 0;
    const matrix &a = static_cast<const product *>(step->in)->a;
    return !a.table && !a.slices && a.uppers > 4 && a.shape.reach <= WINDOW_ROWS &&
           2 * window_bytes(a) <= size_t(gpu->shared_bytes);
}

cudaError_t launch_band(const launch *launch, const rewritten *matched)
{
    const step *step = matched->steps;
    const product &in = *static_cast<const product *>(step->in);
    const auto function = step->shape.real == F32 ? multiply_band<float> : multiply_band<double>;
    cudaError_t status = cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                              launch->gpu.shared_bytes);
    if (status == cudaSuccess)
        status = start(launch, function, (in.a.n - 1) / WINDOW_ROWS + 1, WINDOW_ROWS,
                       window_bytes(in.a), in, step->skip);
    if (status != cudaSuccess || is_kernel(step, SPMV))
        return status;

    // A window is not a tile, so the sum takes a pass of its own.
    const vectors both = {in.x, in.y};
    struct step dot = make_step(DOT, vector_shape(in.a.n, step->shape.real), &both);
    dot.skip = step->skip;
    dot.backwards = step->backwards;
    return cudaError_t(dot.kernel->on_gpu(launch, &dot));
}

} // namespace

extern "C" const rewrite band_spmv = {match, nullptr, launch_band};
