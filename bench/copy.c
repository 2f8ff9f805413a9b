/* The rate of a large copy, which is the ceiling for everything else. */
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "generate/require.h"

#ifdef WITH_CUDA
#include "verify/check.h"
#endif

static void copy(const struct bench *bench, char *to, const char *from, size_t bytes)
{
#ifdef WITH_CUDA
    if (bench->stream) {
        CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, bench->stream));
        return;
    }
#endif
    (void)bench;
#pragma omp parallel
    {
        const size_t begin = bytes * omp_get_thread_num() / omp_get_num_threads();
        const size_t end = bytes * (omp_get_thread_num() + 1) / omp_get_num_threads();
        memcpy(to + begin, from + begin, end - begin);
    }
}

double measure_copy_rate(const struct bench *bench)
{
    const int64_t bytes = bench->stream ? 1 << 30 : 1 << 28;
    char *from = device_array(bench->device, bytes, 1);
    char *to = device_array(bench->device, bytes, 1);
    /* Untouched pages would all be one page of zeros, in the cache. */
    const struct problem noise = problem_of_power(17);
    double *values = problem_rhs(&noise);
    int64_t filled = noise.n * (int64_t)sizeof *values;
    REQUIRE(cgsolve_device_copy(bench->device, from, values, filled, &error));
    for (; filled < bytes; filled *= 2)
        copy(bench, from + filled, from, filled);
    free(values);

    struct timer timer = timer_on(bench->stream, bench->repeats);
    while (timer_wants_more(&timer)) {
        timer_start(&timer);
        copy(bench, to, from, bytes);
        timer_stop(&timer);
    }
    cgsolve_device_free(bench->device, to);
    cgsolve_device_free(bench->device, from);
    return 2 * (double)bytes / timer_median(&timer);
}
