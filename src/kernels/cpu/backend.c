/* The CPU back end: OpenMP threads share the tiles of each step. */
#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysinfo.h>

#include "kernels/cpu/pool.h"
#include "kernels/cpu/rewrite.h"

/* In multiply-adds: what any row costs in loads and stores, and the work that repays waking the
 * other threads. */
enum { LEAST_ROW_COST = 8, WORTH_THREADS = 7 * TILE * LEAST_ROW_COST };

static void nothing_to_do(UNUSED struct queue *queue)
{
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

ROW double combine(double a, double b, bool maximum)
{
    return maximum ? larger(a, b) : a + b;
}

/* Folds `count` terms by halves three times, in registers. */
ROW void fold_to_an_eighth(double *terms, int count, bool maximum)
{
    for (int i = 0; i < count / 8; i++) {
        double own[8];
        FOR_UNROLLED(int k = 0; k < 8; k++)
            own[k] = terms[i + k * (count / 8)];
        FOR_UNROLLED(int k = 0; k < 4; k++)
            own[k] = combine(own[k], own[k + 4], maximum);
        terms[i] =
            combine(combine(own[0], own[2], maximum), combine(own[1], own[3], maximum), maximum);
    }
}

/* The summation tree: pads the first `count` of TILE terms with zeros, and folds them by halves. */
ROW double fold(double *terms, int count, bool maximum)
{
    _Static_assert(TILE == 8 * 8 * 8 * 2, "the folds below take a whole tile");
    for (int i = count; i < TILE; i++)
        terms[i] = 0;
    fold_to_an_eighth(terms, TILE, maximum);
    fold_to_an_eighth(terms, TILE / 8, maximum);
    fold_to_an_eighth(terms, TILE / 64, maximum);
    return combine(terms[0], terms[1], maximum);
}

/* Leaves each total of the tile in the place of its first term. */
ROW void fold_terms(TILE_PARAMETERS)
{
    const int traits = step->kernel->traits, count = rows_in_tile(step->shape.rows, tile);
    for (int t = 0; t < count_totals(traits); t++)
        terms[t][0] =
            is_maximum(traits, t) ? fold(terms[t], count, true) : fold(terms[t], count, false);
}

CLONE(fold_terms)
CLONE_AS(fold_terms_slowly, , fold_terms)

struct loops {
    tile_loop *rows, *folds;
};

static struct clones clones_for(cgsolve_device *device, const struct step *step)
{
    static const struct cpu_rewrite *const rewrites[] = {&sliced_spmv, NULL};
    for (const struct cpu_rewrite *const *r = rewrites; *r; r++)
        if ((*r)->kernel == step->kernel && (*r)->form == step->shape.form &&
            device_chooses(device, (*r)->variant, true))
            return (*r)->loop;
    return step->kernel->on_cpu;
}

static struct loops loops_for(cgsolve_device *device, const struct step *step)
{
    if (!CPU_HAS_AVX2 || !device_chooses(device, USE_FMA, true))
        return (struct loops){step->kernel->without_fma, fold_terms_slowly};
    const struct clones clones = clones_for(device, step);
    if (clones.avx512 && CPU_HAS_AVX512 && device_chooses(device, USE_AVX512, true))
        return (struct loops){clones.avx512, fold_terms_avx512};
    return (struct loops){clones.avx2, fold_terms_avx2};
}

/* Unrolled forms have no bounds tests, so tiles near either end take the general one. */
static void run_tile(const struct queue *queue, const struct step *step, struct loops loops,
                     int tile, int worker)
{
    const bool any_form = (step->kernel->traits & IN_RUNS) || is_inner(step->shape, tile);
    const int form = any_form ? step->shape.form : GENERAL(step->shape.form);
    _Alignas(64) double terms[MOST_TOTALS][TILE];
    loops.rows(step, form, tile, worker, terms);
    loops.folds(step, form, tile, worker, terms);
    for (int t = 0; t < count_totals(step->kernel->traits); t++)
        queue->partials[(size_t)t * queue->partials_pitch + tile] = terms[t][0];
}

static int run(struct queue *queue, const struct step *step, UNUSED int count)
{
    if (step->skip && *step->skip)
        return 1;
    const struct loops loops = loops_for(queue->device, step);
    const int tiles = tiles_of(step->shape.rows);
    const double work = step->shape.rows * larger(step->shape.row_cost, LEAST_ROW_COST);
    if (queue->device->threads == 1 || tiles == 1 || work <= WORTH_THREADS) {
        for (int tile = 0; tile < tiles; tile++)
            run_tile(queue, step, loops, tile, 0);
        return 1;
    }
#pragma omp parallel num_threads(queue->device->threads)
    {
        fenv_t callers; /* each thread has its own flush-to-zero */
        fegetenv(&callers);
        fesetenv(FE_DFL_ENV);
#pragma omp for schedule(static) nowait
        for (int tile = 0; tile < tiles; tile++)
            run_tile(queue, step, loops, tile, omp_get_thread_num());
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
    .close = close_pool,
    .allocate = take_from_pool,
    .release = return_to_pool,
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
