/* The CPU back end: OpenMP threads share the tiles of each step. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>

#include "common/memory_limit.h"
#include "kernels/cpu/pool.h"
#include "kernels/cpu/tiles.h"
#include "kernels/runtime/threads.h"

/* In multiply-adds: what any row costs in loads and stores, and the work that repays waking the
 * other threads. */
enum { LEAST_ROW_COST = 8, WORTH_THREADS = 7 * TILE * LEAST_ROW_COST };

static void nothing_to_do(UNUSED struct queue *queue)
{
}

static void *allocate_for_good(UNUSED struct queue *queue, size_t bytes)
{
    return malloc(bytes);
}

static void close_cpu(cgsolve_device *device)
{
    free(device->sums);
    close_pool(device);
}

static void zero(UNUSED struct queue *queue, void *memory, size_t bytes)
{
    memset(memory, 0, bytes);
}

static void copy(UNUSED struct queue *queue, void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

static bool always(UNUSED struct queue *queue, UNUSED const void *memory)
{
    return true;
}

static bool is_idle(UNUSED struct queue *queue)
{
    return true;
}

static int run(struct queue *queue, const struct step *step, int count)
{
    if (step->skip && *step->skip)
        return 1;
    const int in_wave = run_as_wave(queue, step, count);
    if (in_wave > 0)
        return in_wave;
    const struct cpu_step own = on_this_cpu(queue, step);
    const int tiles = tiles_of(rows_to_run(&step->shape));
    const double work = rows_to_run(&step->shape) * larger(step->shape.row_cost, LEAST_ROW_COST);
    if (queue->device->threads == 1 || tiles == 1 || work <= WORTH_THREADS) {
        run_tiles(&own, 0, tiles, 0);
        return 1;
    }
#pragma omp parallel num_threads(threads_that_start(queue->device->threads))
    {
        const fenv_t callers = enter_default_arithmetic();
#pragma omp for schedule(static) nowait
        for (int tile = 0; tile < tiles; tile++)
            run_tiles(&own, tile, tile + 1, omp_get_thread_num());
        fesetenv(&callers);
    }
    return 1;
}

static void finish(UNUSED struct queue *queue, const struct tile_sums *sums)
{
    if (sums->skip && *sums->skip)
        return;
    const int count = count_totals(sums->traits);
    double totals[MOST_TOTALS] = {0};
    for (int t = 0; t < count; t++)
        totals[t] = fold_tiles(sums->partials + (size_t)t * sums->pitch, sums->tiles,
                               is_maximum(sums->traits, t));
    if (sums->totals)
        memcpy(sums->totals, totals, count * sizeof *totals);
    if (sums->then.by)
        sums->then.by->on_cpu(sums->then.which, sums->then.scalars, totals);
}

static const struct backend cpu = {
    .enter = nothing_to_do,
    .leave = nothing_to_do,
    .hand_on = nothing_to_do,
    .close = close_cpu,
    .allocate = take_from_pool,
    .allocate_for_good = allocate_for_good,
    .release = return_to_pool,
    .trim = nothing_to_do,
    .zero = zero,
    .copy = copy,
    .on_device = always,
    .on_host = always,
    .wait = nothing_to_do,
    .is_idle = is_idle,
    .run = run,
    .finish = finish,
};

void open_cpu(cgsolve_device *device)
{
    struct sysinfo machine = {0};
    sysinfo(&machine);
    device->backend = &cpu;
    device->gpu = -1;
    device->stream = NULL;
    device->memory_bytes =
        within_memory_limit((int64_t)((machine.totalram + machine.totalswap) * machine.mem_unit));
    device->tuning = (struct tuning){
        .table_bytes = INT64_MAX, /* looking rows up in a table does not vectorise */
        .few_nonzeros = -1,       /* nothing is launched */
        .batch_bytes = 0,         /* a poll costs nothing */
        .arrays_at_once = 8,      /* the cache holds few lines that are a power of two apart */
        .workers = device->threads,
        .sharing_nonzeros = 1 << 18, /* below this, making the lanes takes too long */
        .interleaves = true,
        .gathered_points = 1 << 12};
    snprintf(device->name, sizeof device->name, "cpu");
    snprintf(device->hardware, sizeof device->hardware, "%d thread%s", device->threads,
             device->threads == 1 ? "" : "s");
}
