/* What the experiments in CUDA share. Their sizes are powers of two, so no kernel needs a tail. */
#pragma once

#include <cublas_v2.h>
#include <cusparse.h>

extern "C" {
#include "experiments/lab.h"
#include "report.h"
#include "verify/check.h"
#include "verify/vendor.h"
}

constexpr int THREADS = 256;
constexpr int WARP = 32;
constexpr double ALPHA = 0.1;

template <typename real>
constexpr cgsolve_precision precision_of = sizeof(real) == 4 ? CGSOLVE_SINGLE : CGSOLVE_DOUBLE;

template <typename... Parameters, typename... Arguments>
void launch(const lab *lab, void (*kernel)(Parameters...), int threads, Arguments... arguments)
{
    kernel<<<threads / THREADS, THREADS, 0, (cudaStream_t)lab->gpu.stream>>>(arguments...);
    CUDA(cudaGetLastError());
}

template <typename Work> void attempt(const lab *lab, const variant &variant, Work work)
{
    lab_try(
        lab, &variant, [](void *context) { (*static_cast<Work *>(context))(); }, &work);
}

/* Tries work(x, y), which must compute y += ALPHA x for n values. */
template <typename real, typename Work>
void attempt_axpy(const lab *lab, const char *question, const char *name, int n, Work work)
{
    const auto *x = static_cast<const real *>(lab->noise[precision_of<real>]);
    auto *y = static_cast<real *>(lab->scratch);
    const double gain = ALPHA * noise_sum(lab, 0, n, 1);
    attempt(lab, {question, name, precision_of<real>, n, 3.0 * n * sizeof(real), gain},
            [&] { work(x, y); });
}

__device__ inline int thread_index()
{
    return blockIdx.x * THREADS + threadIdx.x;
}

/* The axpy that everyone writes first. */
template <typename real> __global__ void plain_axpy(real alpha, const real *x, real *y)
{
    const int i = thread_index();
    y[i] += alpha * x[i];
}

/* The sum of a value over the block, in its thread 0. */
__device__ inline double block_sum(double value)
{
    __shared__ double warp_sums[THREADS / WARP];
    for (int half = WARP / 2; half > 0; half /= 2)
        value += __shfl_down_sync(~0U, value, half);
    if (threadIdx.x % WARP == 0)
        warp_sums[threadIdx.x / WARP] = value;
    __syncthreads();
    if (threadIdx.x == 0)
        for (int warp = 1; warp < THREADS / WARP; warp++)
            value += warp_sums[warp];
    return value;
}
