/* What does a stray double constant cost a float axpy? Writing 0.1 for 0.1f widens both operands,
 * works in double and narrows the result. Waiting for memory can hide that, so a size that fits
 * in the cache is tried too. */
#include <initializer_list>

#include "experiments/lab.cuh"

template <typename constant> static __global__ void axpy_with(const float *x, float *y)
{
    const int i = thread_index();
    y[i] += constant(ALPHA) * x[i];
}

void ask_constant(const lab *lab)
{
    for (const int n : {int(LAB_VALUES), 1 << 21}) {
        attempt_axpy<float>(lab, "constant", "0.1f", n, [&](const float *x, float *y) {
            launch(lab, axpy_with<float>, n, x, y);
        });
        attempt_axpy<float>(lab, "constant", "0.1", n, [&](const float *x, float *y) {
            launch(lab, axpy_with<double>, n, x, y);
        });
    }
}
