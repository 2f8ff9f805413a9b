/* What does fusing buy? The end of a CG step is x += alpha p, r -= alpha q and r.r. As three calls
 * it reads r twice and launches more kernels, and the second matters most when n is small. */
#include <initializer_list>

#include "experiments/lab.cuh"

static __global__ void update_residual(double *x, const double *p, double *r, const double *q,
                                       double *parts)
{
    const int i = thread_index();
    const double next_x = x[i] + ALPHA * p[i];
    const double next_r = r[i] - ALPHA * q[i];
    x[i] = next_x;
    r[i] = next_r;
    const double part = block_sum(next_r * next_r);
    if (threadIdx.x == 0)
        parts[blockIdx.x] = part;
}

static double last_result(const lab *lab)
{
    double result;
    REQUIRE(cgsolve_device_copy(lab->gpu.device, &result, lab->result, sizeof result, &error));
    return result;
}

static void compare(const lab *lab, int n)
{
    cgsolve_device *gpu = lab->gpu.device;
    double *x = static_cast<double *>(lab->scratch);
    double *p = x + n, *r = p + n, *q = r + n;
    auto *parts = static_cast<double *>(device_array(gpu, n / THREADS, sizeof(double)));
    const double gain = ALPHA * (noise_sum(lab, n, n, 1) - noise_sum(lab, 3 * n, n, 1));
    variant variant = {"fusing", "axpy, axpy and dot", CGSOLVE_DOUBLE,
                       4 * n,    6.0 * n * sizeof *x,  gain};

    attempt(lab, variant, [&] {
        REQUIRE(cgsolve_axpy(gpu, CGSOLVE_DOUBLE, n, ALPHA, p, x, &error));
        REQUIRE(cgsolve_axpy(gpu, CGSOLVE_DOUBLE, n, -ALPHA, q, r, &error));
        REQUIRE(cgsolve_dot(gpu, CGSOLVE_DOUBLE, n, r, r, lab->result, &error));
    });
    const double apart = last_result(lab);

    variant.name = "one fused pass";
    attempt(lab, variant, [&] {
        launch(lab, update_residual, n, x, p, r, q, parts);
        REQUIRE(cgsolve_sum(gpu, CGSOLVE_DOUBLE, n / THREADS, parts, lab->result, &error));
    });
    const double fused = last_result(lab);
    vouch(fused, close_to(fused, apart, 1e-10), "fusing changed r.r from %g to %g", apart, fused);
    cgsolve_device_free(gpu, parts);
}

void ask_fusing(const lab *lab)
{
    for (const int n : {LAB_VALUES / 4, 1 << 14})
        compare(lab, n);
}
