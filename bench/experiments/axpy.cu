/* Can a hand-written axpy match cuBLAS? */
#include "experiments/lab.cuh"

template <typename real> static void compare(const lab *lab)
{
    constexpr int n = LAB_VALUES;
    attempt_axpy<real>(lab, "axpy", "cuBLAS", n, [&](const real *x, real *y) {
        vendor_axpy(lab->gpu.vendor, precision_of<real>, n, ALPHA, x, y);
    });
    attempt_axpy<real>(lab, "axpy", "one value a thread", n, [&](const real *x, real *y) {
        launch(lab, plain_axpy<real>, n, real(ALPHA), x, y);
    });
    attempt_axpy<real>(lab, "axpy", "cgsolve_axpy", n, [&](const real *x, real *y) {
        REQUIRE(cgsolve_axpy(lab->gpu.device, precision_of<real>, n, ALPHA, x, y, &error));
    });
}

void ask_axpy(const lab *lab)
{
    compare<double>(lab);
    compare<float>(lab);
}
