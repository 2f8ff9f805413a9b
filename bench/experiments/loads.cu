/* Do float4 loads, several values a thread, or staging through shared memory help an axpy? */
#include "experiments/lab.cuh"

static __global__ void by_float4(float alpha, const float *x, float *y)
{
    const int i = thread_index();
    const float4 a = reinterpret_cast<const float4 *>(x)[i];
    const float4 b = reinterpret_cast<const float4 *>(y)[i];
    reinterpret_cast<float4 *>(y)[i] = {b.x + alpha * a.x, b.y + alpha * a.y, b.z + alpha * a.z,
                                        b.w + alpha * a.w};
}

/* A thread's values lie a block apart, so each load is coalesced. All loads precede the stores. */
template <int COUNT> static __global__ void by_several(float alpha, const float *x, float *y)
{
    const int first = blockIdx.x * THREADS * COUNT + threadIdx.x;
    float sums[COUNT];
    for (int k = 0; k < COUNT; k++)
        sums[k] = y[first + k * THREADS] + alpha * x[first + k * THREADS];
    for (int k = 0; k < COUNT; k++)
        y[first + k * THREADS] = sums[k];
}

static __global__ void by_shared_memory(float alpha, const float *x, float *y)
{
    __shared__ float staged_x[THREADS], staged_y[THREADS];
    const int i = thread_index();
    staged_x[threadIdx.x] = x[i];
    staged_y[threadIdx.x] = y[i];
    __syncthreads();
    y[i] = staged_y[threadIdx.x] + alpha * staged_x[threadIdx.x];
}

void ask_loads(const lab *lab)
{
    const struct {
        const char *name;
        void (*kernel)(float, const float *, float *);
        int values_per_thread;
    } ways[] = {{"one value a thread", plain_axpy<float>, 1},
                {"two values a thread", by_several<2>, 2},
                {"four values a thread", by_several<4>, 4},
                {"eight values a thread", by_several<8>, 8},
                {"one float4 a thread", by_float4, 4},
                {"staged in shared memory", by_shared_memory, 1}};
    for (const auto &way : ways)
        attempt_axpy<float>(lab, "loads", way.name, LAB_VALUES, [&](const float *x, float *y) {
            launch(lab, way.kernel, LAB_VALUES / way.values_per_thread, float(ALPHA), x, y);
        });
}
