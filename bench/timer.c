#include "timer.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#ifdef WITH_CUDA
#include "verify/check.h"
#endif

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e6 * (double)time.tv_sec + 1e-3 * (double)time.tv_nsec;
}

struct timer timer_on(void *stream, int repeats)
{
    return (struct timer){.stream = stream, .repeats = repeats};
}

bool timer_wants_more(const struct timer *timer)
{
    return timer->runs <= timer->repeats;
}

void timer_start(struct timer *timer)
{
#ifdef WITH_CUDA
    if (timer->stream) {
        cudaEvent_t start;
        cudaEvent_t stop;
        CUDA(cudaEventCreate(&start));
        CUDA(cudaEventCreate(&stop));
        timer->start_event = start;
        timer->stop_event = stop;
        CUDA(cudaStreamSynchronize(timer->stream));
        CUDA(cudaEventRecord(start, timer->stream));
        return;
    }
#endif
    timer->started = now();
}

void timer_stop(struct timer *timer)
{
#ifdef WITH_CUDA
    if (timer->stream) {
        float milliseconds;
        CUDA(cudaEventRecord(timer->stop_event, timer->stream));
        CUDA(cudaGetLastError());
        CUDA(cudaEventSynchronize(timer->stop_event));
        CUDA(cudaEventElapsedTime(&milliseconds, timer->start_event, timer->stop_event));
        CUDA(cudaEventDestroy(timer->start_event));
        CUDA(cudaEventDestroy(timer->stop_event));
        timer->microseconds[timer->runs++] = 1e3 * milliseconds;
        return;
    }
#endif
    timer->microseconds[timer->runs++] = now() - timer->started;
}

static int ascending(const void *a, const void *b)
{
    const double left = *(const double *)a;
    const double right = *(const double *)b;
    return (left > right) - (left < right);
}

double timer_median(struct timer *timer)
{
    double *warm = timer->microseconds + 1;
    qsort(warm, timer->repeats, sizeof *warm, ascending);
    return (warm[(timer->repeats - 1) / 2] + warm[timer->repeats / 2]) / 2;
}

double time_per_step(double short_run, double long_run, int64_t further_steps)
{
    return long_run > short_run ? (long_run - short_run) / (double)further_steps : NAN;
}
