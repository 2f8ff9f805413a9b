/* Storing the usual matrix in one pass, on a guess from a sample of its rows. Nothing here refuses
 * a matrix: whatever is unusual is left to the careful passes. */
#include <stdlib.h>

#include "kernels/matrix/intake.h"
#include "solver/matrix/stored.h"

/* The distances from the main diagonal at which the sample has entries, ascending after a 0. */
struct offsets {
    int uppers;
    int of[SAMPLE_SLOTS + 1];
};

static int ascending(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static struct offsets offsets_in(const struct sample *sample)
{
    struct offsets offsets = {0};
    for (int slot = 0; slot < SAMPLE_SLOTS; slot++)
        if (sample->offsets[slot] != 0)
            offsets.of[++offsets.uppers] = sample->offsets[slot];
    qsort(offsets.of + 1, offsets.uppers, sizeof *offsets.of, ascending);
    return offsets;
}

static bool on_all_ranks(struct queue *queue, bool holds)
{
    return ranks_minimum(queue, holds) && queue_ok(queue);
}

static bool is_promising(const struct sample *sample, const struct offsets *offsets, int n)
{
    return !sample->unusual && offsets->uppers > 0 && offsets->uppers <= MOST_TAKEN_UPPERS &&
           offsets->of[offsets->uppers] < n;
}

/* Gives a source the other triangle, as a second way to read the diagonals that it has. */
static struct source with_mirrors(struct arena *scratch, struct source source,
                                  const struct source_diagonal *given)
{
    struct source_diagonal both[2 * MOST_TAKEN_UPPERS + 1];
    const int middle = source.count - 1;
    for (int k = 0; k <= middle; k++) {
        const int place = source.upper ? middle + k : k;
        both[place] = given[k];
        both[2 * middle - place] = (struct source_diagonal){
            given[k].start + given[k].offset * source.stride, -given[k].offset};
    }
    source.count = 2 * middle + 1;
    source.diagonals = arena_copy(scratch, both, source.count, sizeof *both);
    source.upper = source.lower = true;
    return source;
}

static bool pair_diagonals(struct arena *scratch, const struct descriptor *d, struct source *source)
{
    const int last = d->count - 1;
    if (d->count == 0 || source->width < source->n)
        return false;
    if (source->upper && source->lower) {
        bool paired = d->count % 2 == 1;
        for (int k = 0; k <= last; k++)
            paired &= d->diagonals[k].offset == -d->diagonals[last - k].offset;
        return paired;
    }
    if (last > MOST_TAKEN_UPPERS || d->diagonals[source->upper ? 0 : last].offset != 0)
        return false;
    *source = with_mirrors(scratch, *source, d->diagonals);
    return true;
}

/* Puts diagonals in the place of compressed rows, if those are a stencil that the sample shows. */
static bool spread_rows(struct arena *scratch, const struct window *window, struct source *source)
{
    struct queue *queue = scratch->queue;
    const struct sample sample = take_sample(queue, source, window, false);
    const struct offsets offsets = offsets_in(&sample);
    const bool both = source->upper && source->lower;
    const int n = source->n, uppers = offsets.uppers;
    const int64_t nonzeros = both ? source->entries : 2 * source->entries - n;
    if (!on_all_ranks(queue,
                      is_promising(&sample, &offsets, n) && is_half_full(n, uppers, nonzeros)))
        return false;

    struct spreading in = {*source, .main = source->lower ? uppers : 0, .pitch = pitch_for(n)};
    in.count = in.main + 1 + (source->upper ? uppers : 0);
    for (int k = 0; k < in.count; k++)
        in.offsets[k] = k < in.main ? -offsets.of[in.main - k] : offsets.of[k - in.main];
    in.values = arena_alloc(scratch, (uppers + 1) * in.pitch, sizeof *in.values);
    struct shape teams = specialised_teams(source);
    teams.extents.starts = NULL; /* no long row is looked into */
    const struct totals spread = queue_measure(queue, STEP(SPREAD_ROWS, teams, in));
    queue_forgive(queue, CGSOLVE_NO_MEMORY); /* the careful passes need less */
    if (spread.of[SPREAD_UNSOUND] > 0 || spread.of[SPREAD_FOUND] != (double)source->entries ||
        (both && !fingerprints_cancel(spread.of)))
        return false;

    struct source_diagonal upper[MOST_TAKEN_UPPERS + 1];
    for (int d = 0; d <= uppers; d++)
        upper[d] = (struct source_diagonal){d * in.pitch - offsets.of[d], offsets.of[d]};
    const struct source triangle = {
        n,          .upper = true, .values = array_of(in.values, F64), .count = uppers + 1,
        .width = n, .stride = 1};
    *source = with_mirrors(scratch, triangle, upper);
    return true;
}

/* The summaries are those of the rank's own rows. */
static void take_rows(struct queue *queue, const struct window *window, struct intake in,
                      struct summary *unwanted)
{
    const int all = (int)in.pitch, first = first_own(window);
    const int end = window && window->on_host.end < window->rows ? window->on_host.end : all;
    const int starts[] = {0, first, end, all};
    const struct summary *wanted = in.summaries;
    struct shape rows = usual_shape(&in.source, source_shape(all, in.source.count * in.pitch));
    for (int part = 0; part < 3; part++) {
        rows.first = starts[part];
        rows.rows = starts[part + 1];
        in.summaries = part == 1 ? (struct summary *)wanted : unwanted;
        queue_run(queue, STEP(TAKE_DIAGONALS, rows, in));
    }
}

static struct summary merge_summaries(struct queue *queue, const struct summary *of_workers)
{
    struct summary all = {{0}};
    for (int worker = 0; worker < queue->device->tuning.workers && queue_ok(queue); worker++)
        for (int total = 0; total < TAKEN_TOTALS; total++)
            note(&all, total, of_workers[worker].of[total]);
    struct summary greatest = all;
    ranks_reduce(queue, all.of, TAKEN_TOTALS, CGSOLVE_SUM);
    ranks_reduce(queue, greatest.of, TAKEN_TOTALS, CGSOLVE_MAXIMUM);
    for (int total = 0; total < TAKEN_TOTALS; total++)
        all.of[total] = is_greatest(total) ? greatest.of[total] : all.of[total];
    return all;
}

struct taken {
    double of[TAKEN_TOTALS];
};

static struct taken take_diagonals(const struct source *source, bool with_pivots,
                                   struct stored_matrix *a)
{
    struct queue *queue = a->memory.queue;
    struct arena scratch = {queue};
    const int workers = queue->device->tuning.workers;
    if (with_pivots && !a->known.values.pivots)
        a->known.values.pivots = arena_alloc(&a->memory, a->reference.pitch, sizeof(double));
    const struct intake in = {*source,
                              power_of_two(a->known.sign, -a->known.exponent),
                              a->known.bottleneck,
                              a->reference.pitch,
                              (double *)a->reference.values,
                              (double *)a->known.values.pivots,
                              arena_zeros(&scratch, workers, sizeof *in.summaries)};
    take_rows(queue, a->window, in,
              a->window ? arena_zeros(&scratch, workers, sizeof *in.summaries) : NULL);
    if (with_pivots)
        fill_halo(queue, a->window, in.pivots, sizeof *in.pivots);

    const struct summary all = merge_summaries(
        queue, arena_to_host(&scratch, in.summaries, workers, sizeof *in.summaries));
    struct taken taken = {{[TAKEN_UNUSUAL] = 1}};
    for (int total = 0; total < TAKEN_TOTALS && queue_ok(queue); total++)
        taken.of[total] = is_greatest(total) ? from_bits(all.of[total]) : (double)all.of[total];
    arena_free(&scratch);
    return taken;
}

static bool is_usual(const struct taken *taken)
{
    return taken->of[TAKEN_UNUSUAL] == 0 && is_finite(taken->of[TAKEN_LARGEST]);
}

static void note_counts(const struct taken *taken, struct stored_matrix *a)
{
    a->known_rows = (int64_t)taken->of[TAKEN_LONE];
    a->nonzeros = (int64_t)(2 * taken->of[TAKEN_NONZERO] + taken->of[ROWS_COUPLED]);
    a->known.has_empty_rows = taken->of[ROWS_COUPLED] + (double)a->known_rows < (double)a->whole.n;
    a->given.nonzeros = a->nonzeros + a->known_rows;
    a->given.diagonals = 2 * (int64_t)a->uppers + 1;
    a->given.half_bandwidth = a->half_bandwidth;
}

static bool take_matrix(const struct source *source, struct stored_matrix *a, struct totals *rows)
{
    struct queue *queue = a->memory.queue;
    const struct sample sample = take_sample(queue, source, a->window, false);
    const struct offsets offsets = offsets_in(&sample);
    if (!on_all_ranks(queue,
                      is_promising(&sample, &offsets, a->n) && offsets.uppers == source->count / 2))
        return false;
    a->uppers = offsets.uppers;
    a->half_bandwidth = offsets.of[a->uppers];
    a->offsets = arena_host_copy(&a->memory, offsets.of, (a->uppers + 1) * sizeof *a->offsets);
    if (!a->offsets)
        return false;
    make_room_for_diagonals(a);
    a->known.sign = sample.some_negative ? -1 : 1;
    guess_scale(&sample, &a->known);

    struct taken taken = take_diagonals(source, sample.some_lone, a);
    if (!is_usual(&taken))
        return false;
    const struct properties guessed = a->known;
    choose_scale(&sample, taken.of[TAKEN_TINIEST], taken.of[TAKEN_LARGEST], &a->known);
    const bool some_lone = taken.of[TAKEN_LONE] > 0;
    if (a->known.exponent != guessed.exponent || a->known.bottleneck != guessed.bottleneck ||
        some_lone != sample.some_lone)
        taken = take_diagonals(source, some_lone, a);

    note_counts(&taken, a);
    memcpy(rows->of, taken.of, sizeof rows->of);
    const bool half_full = is_half_full(a->whole.n, a->uppers, a->given.nonzeros);
    return is_usual(&taken) && device_chooses(queue->device, USE_DIAGONALS, half_full);
}

bool store_in_one_pass(const struct descriptor *d, struct source source, struct stored_matrix *a,
                       struct totals *rows)
{
    struct queue *queue = a->memory.queue;
    const bool keeps_offsets = !a->window || a->window->on_host.runs == 1;
    if (!on_all_ranks(queue, keeps_offsets && device_allows(queue->device, USE_ONE_PASS, true)))
        return false;
    struct arena scratch = {queue};
    struct stored_matrix tried = *a;
    const bool as_diagonals = d->diagonals
                                  ? pair_diagonals(&scratch, d, &source)
                                  : source.pointers && spread_rows(&scratch, a->window, &source);
    const bool stored = on_all_ranks(queue, as_diagonals) && take_matrix(&source, &tried, rows);
    arena_free(&scratch);
    if (stored) {
        device_count_use(queue->device, USE_ONE_PASS);
        *a = tried;
    } else {
        arena_free(&tried.memory);
    }
    return stored;
}
