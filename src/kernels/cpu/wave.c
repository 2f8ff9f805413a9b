/* Several steps on one grid as a wave: each follows the one before it through the grid, as closely
 * as their footprints allow, and so finds its data still in the cache. Any two tiles that touch the
 * same memory keep their order, so no bit changes.
 *
 * Each thread takes a chunk of the grid, of which each step does less than the one before. That
 * leaves a wedge where two chunks meet, or the last meets the first, and those are done afterwards.
 *
 *     step 2   \\\\\\____________//////\\\\\\____________//////
 *     step 1   \\\__________________///\\\__________________///
 *     step 0   ________________________________________________
 */
#include <omp.h>

#include "kernels/cpu/tiles.h"
#include "kernels/runtime/threads.h"

enum { MOST_STEPS = 8, STRIDE = 2 * TILE /* points, by which the front moves */ };

/* A smaller grid stays in a core's own cache anyway. */
enum { FEWEST_POINTS = 1 << 15 };

struct wave {
    int count, chunks;
    int64_t points;
    struct cpu_step steps[MOST_STEPS];
    /* In points: how far each step stays behind the front, and away from its chunk's start. */
    int64_t lag[MOST_STEPS], margin[MOST_STEPS];
};

static int64_t parts_of(int64_t whole, int64_t part)
{
    return (whole + part - 1) / part;
}

/* A tile's place is the first point of the slab that it begins in. It ends within this of there. */
static int64_t tile_length(const struct step *step)
{
    const struct footprint *f = &step->footprint;
    const int common_factor = 1 << __builtin_ctz(f->slab_rows | TILE);
    return parts_of(f->slab_rows - common_factor + TILE, f->slab_rows) * f->slab_points;
}

static int first_tile_from(const struct step *step, int64_t place)
{
    const struct footprint *f = &step->footprint;
    const int64_t slab = place > 0 ? parts_of(place, f->slab_points) : 0;
    const int64_t before = slab * f->slab_rows - step->shape.first;
    const int64_t tile = before > 0 ? parts_of(before, TILE) : 0;
    const int tiles = tiles_of(rows_to_run(&step->shape));
    return tile < tiles ? (int)tile : tiles;
}

static void run_between(const struct cpu_step *own, int64_t from, int64_t to)
{
    run_tiles(own, first_tile_from(own->step, from), first_tile_from(own->step, to),
              omp_get_thread_num());
}

static int64_t start_of(const struct wave *wave, int chunk)
{
    return wave->points * chunk / wave->chunks;
}

static void run_chunk(const struct wave *wave, int chunk)
{
    const int64_t start = start_of(wave, chunk), end = start_of(wave, chunk + 1);
    for (int64_t front = start; front < end; front += STRIDE)
        for (int k = 0; k < wave->count; k++) {
            const int64_t from = front - wave->lag[k], first = start + wave->margin[k];
            const int64_t next = front + STRIDE < end ? front + STRIDE : end;
            run_between(&wave->steps[k], from > first ? from : first, next - wave->lag[k]);
        }
}

static void run_wedge_after(const struct wave *wave, int chunk)
{
    const int64_t end = start_of(wave, chunk + 1), next = end % wave->points;
    for (int k = 1; k < wave->count; k++) {
        run_between(&wave->steps[k], end - wave->lag[k], end);
        run_between(&wave->steps[k], next, next + wave->margin[k]);
    }
}

/* A step with totals ends a wave, as those that follow may depend on them. */
static bool follows(const struct step *step)
{
    const struct step *last = step - 1;
    return step->footprint.points == last->footprint.points &&
           step->footprint.reach == last->footprint.reach && step->skip == last->skip &&
           count_totals(last->kernel->traits) == 0;
}

/* Takes steps for as long as the wedges stay clear of one another. */
static void add_steps(struct wave *wave, const struct step *steps, int count)
{
    const int64_t reach = steps->footprint.reach;
    for (int k = 1; k < count && k < MOST_STEPS && follows(&steps[k]); wave->count = ++k) {
        const int64_t length = tile_length(&steps[k]);
        wave->lag[k] = wave->lag[k - 1] + reach + length;
        wave->margin[k] = wave->margin[k - 1] + reach + tile_length(&steps[k - 1]);
        if (wave->lag[k] + wave->margin[k] + reach + length > wave->points / wave->chunks)
            return;
    }
}

int run_as_wave(struct queue *queue, const struct step *steps, int count)
{
    struct wave wave = {.count = 1, queue->device->threads, steps->footprint.points};
    if (wave.points > 0)
        add_steps(&wave, steps, count);
    if (wave.count == 1 || !device_chooses(queue->device, USE_WAVES, wave.points >= FEWEST_POINTS))
        return 0;
    for (int k = 0; k < wave.count; k++)
        wave.steps[k] = on_this_cpu(queue, &steps[k]);

#pragma omp parallel num_threads(threads_that_start(wave.chunks))
    {
        const fenv_t callers = enter_default_arithmetic();
#pragma omp for schedule(static)
        for (int chunk = 0; chunk < wave.chunks; chunk++)
            run_chunk(&wave, chunk);
#pragma omp for schedule(static) nowait
        for (int chunk = 0; chunk < wave.chunks; chunk++)
            run_wedge_after(&wave, chunk);
        fesetenv(&callers);
    }
    return wave.count;
}
