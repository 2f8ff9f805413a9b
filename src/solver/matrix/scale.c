/* The power of two that takes the caller's matrix to the solve's units. The one pass must know it
 * beforehand, so it comes from a sample of the rows, unless that proves misleading. The careful
 * passes keep the same rule, and so give the same bits. */
#include "solver/matrix/stored.h"

/* A coupling is firm above this share of the least diagonal entry. */
#define FIRM_SHARE 0x1p-6

enum { LEAST_SAMPLED = 1024, WIDEST_SPACING = 4096 };

/* How many binades the matrix may reach beyond its sample. What counts as firm hangs on the first.
 */
enum { SLACK_BELOW = 2, SLACK_ABOVE = 8 };

/* Leaves the offsets side by side. They mean something only if no window has a gap. */
static void unite_samples(struct queue *queue, struct sample *sample)
{
    struct arena scratch = {queue};
    const struct parcels all = ranks_gather(&scratch, sample, 1, sizeof *sample);
    const struct sample *first = all.items;
    struct sample united = {.unusual = !first};
    int count = 0;
    for (const struct sample *own = first; first && own < first + count_ranks(queue); own++) {
        united.tiniest = own->tiniest > united.tiniest ? own->tiniest : united.tiniest;
        united.largest = own->largest > united.largest ? own->largest : united.largest;
        united.some_negative |= own->some_negative;
        united.some_lone |= own->some_lone;
        united.unusual |= own->unusual;
        for (int slot = 0; slot < SAMPLE_SLOTS && count < SAMPLE_SLOTS; slot++) {
            int known = 0;
            while (known < count && united.offsets[known] != own->offsets[slot])
                known++;
            if (own->offsets[slot] != 0 && known == count)
                united.offsets[count++] = own->offsets[slot];
        }
    }
    *sample = united;
    arena_free(&scratch);
}

struct sample take_sample(struct queue *queue, const struct source *source,
                          const struct window *window, bool checked)
{
    struct arena scratch = {queue};
    const int64_t n = window ? window->whole : source->n;
    const int spacing = (int)smaller((double)n / LEAST_SAMPLED + 1, WIDEST_SPACING);
    const int rows = (int)((n - 1) / spacing + 1);
    const struct sampling in = {*source, numbering_of(window), n, spacing,
                                arena_zeros(&scratch, 1, sizeof *in.sample)};
    struct sample sample = {.unusual = 1};
    queue_run(queue, checked ? STEP(SAMPLE_DIAGONAL, vector_shape(rows, F64), in)
                             : STEP(SAMPLE_ENTRIES, vector_shape(rows, F64), in));
    queue_copy(queue, &sample, in.sample, sizeof sample);
    arena_free(&scratch);
    if (window)
        unite_samples(queue, &sample);
    return sample;
}

/* The scale puts the smallest diagonal entry as far below 1 as the largest entry is above it. */
static void scale_by(int least, int greatest, struct properties *known)
{
    const int range = greatest - least;
    known->exponent = greatest - (range / 2 < 1000 ? range / 2 : 1000);
    known->bottleneck = FIRM_SHARE * ldexp(1.0, least - known->exponent);
}

void guess_scale(const struct sample *sample, struct properties *known)
{
    scale_by(EXPONENT_CEILING - (int)sample->tiniest, (int)sample->largest - EXPONENT_FLOOR, known);
}

void choose_scale(const struct sample *sample, double tiniest, double largest,
                  struct properties *known)
{
    const int least = EXPONENT_CEILING - (int)tiniest, greatest = exponent_of(largest);
    if (sample->tiniest > 0 && (int)tiniest <= sample->tiniest + SLACK_BELOW &&
        greatest + EXPONENT_FLOOR <= sample->largest + SLACK_ABOVE)
        guess_scale(sample, known);
    else
        scale_by(least, greatest, known);
    known->least_diagonal = ldexp(1.0, least - known->exponent);
    known->largest_entry = ldexp(largest, -known->exponent);
}
