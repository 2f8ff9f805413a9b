/* The CPU back end: OpenMP threads share the tiles of each step. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include "kernels/cpu/rewrite.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

/* In multiply-adds: what any row costs in loads and stores, and the work that repays waking the
 * other threads. */
enum { LEAST_ROW_COST = 8, WORTH_THREADS = 7 * TILE * LEAST_ROW_COST };

static void nothing_to_do(UNUSED struct queue *queue)
{
}

static void *allocate(UNUSED struct queue *queue, size_t bytes)
{
    const bool large = bytes >= 2 * (size_t)HUGE_PAGE;
    void *memory = NULL;
    if (posix_memalign(&memory, large ? HUGE_PAGE : CACHE_LINE, bytes) != 0)
        return NULL;
    if (large)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

static void release(UNUSED struct queue *queue, void *memory)
{
    free(memory);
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

/* The summation tree: pads the first `count` of TILE terms with zeros, and folds them by halves. */
ROW double fold(double *terms, int count, bool maximum)
{
    for (int i = count; i < TILE; i++)
        terms[i] = 0;
    FOR_UNROLLED(int half = TILE / 2; half > 0; half /= 2)
        for (int i = 0; i < half; i++)
            terms[i] = maximum ? larger(terms[i], terms[i + half]) : terms[i] + terms[i + half];
    return terms[0];
}

WITH_FMA static double fold_fast(double *terms, int count, bool maximum)
{
    return maximum ? fold(terms, count, true) : fold(terms, count, false);
}

static tile_loop *loop_for(cgsolve_device *device, const struct step *step, bool fast)
{
    static const struct cpu_rewrite *const rewrites[] = {&sliced_spmv, NULL};
    for (const struct cpu_rewrite *const *r = rewrites; fast && *r; r++)
        if ((*r)->kernel == step->kernel && (*r)->form == step->shape.form &&
            device_chooses(device, (*r)->variant, true))
            return (*r)->loop;
    return fast ? step->kernel->on_cpu : step->kernel->without_fma;
}

/* Unrolled forms have no bounds tests, so tiles near either end take the general one. */
static void run_tile(const struct queue *queue, const struct step *step, tile_loop *loop, int tile,
                     int worker)
{
    const struct kernel *kernel = step->kernel;
    const int form = is_inner(step->shape, tile) ? step->shape.form : GENERAL(step->shape.form);
    _Alignas(CACHE_LINE) double terms[MOST_TOTALS][TILE];
    const bool fast = loop != kernel->without_fma;
    loop(step, form, tile, worker, terms);
    for (int t = 0; t < count_totals(kernel->traits); t++)
        queue->partials[(size_t)t * queue->partials_pitch + tile] = (fast ? fold_fast : fold)(
            terms[t], rows_in_tile(step->shape.rows, tile), is_maximum(kernel->traits, t));
}

static int run(struct queue *queue, const struct step *step, UNUSED int count)
{
    if (step->skip && *step->skip)
        return 1;
    const bool fast = CPU_HAS_FMA && device_chooses(queue->device, USE_FMA, true);
    tile_loop *const loop = loop_for(queue->device, step, fast);
    const int tiles = tiles_of(step->shape.rows);
    const double work = step->shape.rows * larger(step->shape.row_cost, LEAST_ROW_COST);
    if (queue->device->threads == 1 || tiles == 1 || work <= WORTH_THREADS) {
        for (int tile = 0; tile < tiles; tile++)
            run_tile(queue, step, loop, tile, 0);
        return 1;
    }
#pragma omp parallel num_threads(queue->device->threads)
    {
        fenv_t callers; /* each thread has its own flush-to-zero */
        fegetenv(&callers);
        fesetenv(FE_DFL_ENV);
#pragma omp for schedule(static) nowait
        for (int tile = 0; tile < tiles; tile++)
            run_tile(queue, step, loop, tile, omp_get_thread_num());
        fesetenv(&callers);
    }
    return 1;
}

/* Treats the tile sums as terms, until one is left. */
static double fold_tiles(double *partials, int count, bool maximum)
{
    for (; count > 1; count = tiles_of(count))
        for (int tile = 0; tile < tiles_of(count); tile++) {
            double terms[TILE];
            const int length = rows_in_tile(count, tile);
            memcpy(terms, partials + (size_t)tile * TILE, length * sizeof *terms);
            partials[tile] = fold(terms, length, maximum);
        }
    return count > 0 ? partials[0] + 0.0 : 0;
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
    .allocate = allocate,
    .release = release,
    .trim = nothing_to_do,
    .zero = zero,
    .copy = copy,
    .on_device = always,
    .on_host = always,
    .wait = nothing_to_do,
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
    device->memory_bytes = (int64_t)((machine.totalram + machine.totalswap) * machine.mem_unit);
    device->tuning = (struct tuning){
        .table_bytes = INT64_MAX, /* looking rows up in a table does not vectorise */
        .few_nonzeros = -1,       /* nothing is launched */
        .batch_bytes = 0,         /* a poll costs nothing */
        .arrays_at_once = 8,      /* the cache holds few lines that are a power of two apart */
        .workers = device->threads};
    snprintf(device->name, sizeof device->name, "cpu");
    snprintf(device->hardware, sizeof device->hardware, "%d thread%s", device->threads,
             device->threads == 1 ? "" : "s");
}
