// The product with a wide band. Each stored value serves two rows, so a block copies its window of
// every diagonal, and of the vector, into shared memory, and reads both uses from there.
#include <cuda_pipeline_primitives.h>

#include "kernels/cuda/blocks.cuh"

namespace
{

constexpr int WINDOW_ROWS = 128;
constexpr int COPY_BYTES = 16;

// The rows before a block's own that it needs, rounded so that copies stay aligned.
__host__ __device__ int halo_of(int reach)
{
    return (reach + 3) / 4 * 4;
}

size_t window_bytes(const step *step)
{
    const matrix &a = step->in.product.a;
    const size_t halo = halo_of(a.shape.reach);
    const size_t values = (a.uppers + 1) * (WINDOW_ROWS + halo) + WINDOW_ROWS + 2 * halo;
    return values * (step->single ? sizeof(float) : sizeof(double)) + (a.uppers + 1) * sizeof(int);
}

template <class real>
__global__ __launch_bounds__(WINDOW_ROWS) void multiply(const __grid_constant__ product in, real *y,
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
        y[first + t] = sum;
}

template <class real> cudaError_t launch_multiply(const launch *launch, const step *step)
{
    const cudaError_t status = cudaFuncSetAttribute(
        multiply<real>, cudaFuncAttributeMaxDynamicSharedMemorySize, launch->card.shared_bytes);
    if (status != cudaSuccess)
        return status;
    return start(launch, multiply<real>, (step->rows - 1) / WINDOW_ROWS + 1, WINDOW_ROWS,
                 window_bytes(step), step->in.product, static_cast<real *>(step->out[0]),
                 step->skip);
}

} // namespace

// Two blocks must share a multiprocessor, so that one loads while the other computes.
bool fits_windows(const card *card, const step *step)
{
    if (step->kernel != SPMV && step->kernel != MULTIPLY)
        return false;
    const matrix &a = step->in.product.a;
    return a.shape.form < TABLE && a.uppers > 4 && a.shape.reach <= WINDOW_ROWS &&
           2 * window_bytes(step) <= size_t(card->shared_bytes);
}

cudaError_t launch_windows(const launch *launch, const step *step)
{
    return step->single ? launch_multiply<float>(launch, step)
                        : launch_multiply<double>(launch, step);
}
