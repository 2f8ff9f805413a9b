/* A GPU that has no memory pools is still used. The linker makes the test's GPU say it is one. */
#include "kernels/cuda/gpu.h"
#include "solving.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
cudaError_t __real_cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int gpu);

cudaError_t __wrap_cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int gpu)
{
    const cudaError_t status = __real_cudaDeviceGetAttribute(value, attribute, gpu);
    if (attribute == cudaDevAttrMemoryPoolsSupported)
        *value = 0;
    return status;
}
// NOLINTEND(bugprone-reserved-identifier)

START_TEST(auto_takes_it_and_gives_the_same_bits)
{
    const struct model model = lattice_model((struct lattice){{41, 90, 1}});
    struct request request = {CGSOLVE_NONE + _i};
    MUST(cgsolve_device_open("auto", NULL, &request.device, &error));
    ck_assert_int_ge(request.device->gpu, 0);
    ck_assert_ptr_null(request.device->cuda->pool);
    const struct outcome on_gpu = solve(&model, request);
    cgsolve_device_close(request.device);

    MUST(cgsolve_device_open("cpu", NULL, &request.device, &error));
    const struct outcome on_cpu = solve(&model, request);
    cgsolve_device_close(request.device);
    assert_same_bits(&model, &on_gpu, &on_cpu);
}
END_TEST

void add_tests(TCase *tests)
{
    add_scratch_fixture(tests);
    tcase_add_loop_test(tests, auto_takes_it_and_gives_the_same_bits, 0, 4);
}
