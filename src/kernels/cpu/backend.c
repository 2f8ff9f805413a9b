/* The CPU back end: OpenMP threads share the tiles of each step. */
#include "kernels/backend.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include "kernels/cpu/loops.h"
#include "kernels/decisions.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, TILES_WORTH_THREADS = 8 };

static void nothing_to_do(struct queue *queue)
{
    (void)queue;
}

static void *allocate(struct queue *queue, size_t bytes)
{
    (void)queue;
    const bool large = bytes >= 2 * (size_t)HUGE_PAGE;
    void *memory = NULL;
    if (posix_memalign(&memory, large ? HUGE_PAGE : CACHE_LINE, bytes) != 0)
        return NULL;
    if (large)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

static void release(struct queue *queue, void *memory)
{
    (void)queue;
    free(memory);
}

static void zero(struct queue *queue, void *memory, size_t bytes)
{
    (void)queue;
    memset(memory, 0, bytes);
}

static void copy(struct queue *queue, void *to, const void *from, size_t bytes)
{
    (void)queue;
    memcpy(to, from, bytes);
}

static bool always(struct queue *queue, const void *memory)
{
    (void)queue, (void)memory;
    return true;
}

static void visit_tile(const struct queue *queue, const struct step *step, int tile, int count)
{
    double totals[MOST_TOTALS];
    (step->single ? tile_loops_single : tile_loops_double)[step->kernel](step, tile, totals);
    for (int t = 0; t < count; t++)
        queue->partials[(size_t)t * queue->partials_pitch + tile] = totals[t];
}

static void visit_tiles(const struct queue *queue, const struct step *step, int count)
{
    const int tiles = tiles_of(step->rows);
    if (queue->device->threads == 1 || tiles < TILES_WORTH_THREADS) {
        for (int tile = 0; tile < tiles; tile++)
            visit_tile(queue, step, tile, count);
        return;
    }
#pragma omp parallel num_threads(queue->device->threads)
    {
        fenv_t callers; /* each thread has its own flush-to-zero */
        fegetenv(&callers);
        fesetenv(FE_DFL_ENV);
#pragma omp for schedule(static) nowait
        for (int k = 0; k < tiles; k++)
            visit_tile(queue, step, k, count);
        fesetenv(&callers);
    }
}

/* Treats the tile sums as terms, until one is left. */
static double finish(double *partials, int count, bool maximum)
{
    for (; count > 1; count = tiles_of(count))
        for (int tile = 0; tile < tiles_of(count); tile++) {
            double terms[TILE];
            const int length = (int)smaller(TILE, count - tile * TILE);
            memcpy(terms, partials + (size_t)tile * TILE, length * sizeof *terms);
            partials[tile] = fold(terms, length, maximum);
        }
    return partials[0] + 0.0;
}

static void run(struct queue *queue, const struct step *step)
{
    if (step->skip && *step->skip)
        return;
    const struct outputs outputs = outputs_of(step->kernel, ANY);
    const int count = outputs.sums + outputs.maxima;
    visit_tiles(queue, step, count);

    double totals[MOST_TOTALS] = {0};
    for (int t = 0; t < count; t++)
        totals[t] = finish(queue->partials + (size_t)t * queue->partials_pitch,
                           tiles_of(step->rows), t >= outputs.sums);
    if (step->totals)
        memcpy(step->totals, totals, count * sizeof *totals);
    decide(step->then, step->state, totals, count);
}

static const struct backend cpu = {
    .enter = nothing_to_do,
    .leave = nothing_to_do,
    .allocate = allocate,
    .release = release,
    .trim = nothing_to_do,
    .zero = zero,
    .copy = copy,
    .on_device = always,
    .on_host = always,
    .wait = nothing_to_do,
    .run = run,
};

void open_cpu(cgsolve_device *device)
{
    struct sysinfo machine = {0};
    sysinfo(&machine);
    device->backend = &cpu;
    device->gpu = -1;
    device->stream = NULL;
    device->memory_bytes = (int64_t)((machine.totalram + machine.totalswap) * machine.mem_unit);
    device->cache_bytes = INT64_MAX; /* looking rows up in a table does not vectorise */
    device->batch_bytes = 0;         /* a look costs nothing */
    snprintf(device->name, sizeof device->name, "cpu");
    snprintf(device->hardware, sizeof device->hardware, "%d thread%s", device->threads,
             device->threads == 1 ? "" : "s");
}
