/* The passes that check the caller's matrix, each in the quickest way that its layout allows. */
#include "solver/matrix/stored.h"

static struct totals check_diagonals(struct queue *queue, struct validation in)
{
    const int all = in.source.count, at_once = diagonals_at_once(queue, &in.source, all);
    const struct shape rows = source_shape(in.source.n, (int64_t)at_once * in.source.n);
    struct totals whole = {{0}};
    do {
        in.end_diagonal = all - in.first_diagonal > at_once ? in.first_diagonal + at_once : all;
        const struct step check = STEP(CHECK_ENTRIES, rows, in);
        const struct totals part = queue_measure(queue, check);
        for (int t = 0; t < MOST_TOTALS; t++)
            whole.of[t] = is_maximum(check.kernel->traits, t) ? larger(whole.of[t], part.of[t])
                                                              : whole.of[t] + part.of[t];
        in.first_diagonal = in.end_diagonal;
    } while (in.first_diagonal < all);
    return whole;
}

/* Most matrices have a mirror for every entry, and then half the searches prove it. */
static struct totals check_rows(struct queue *queue, struct validation *in)
{
    const struct shape teams = for_storing(specialised_teams(&in->source));
    if (in->source.upper && in->source.lower) {
        struct validation half = *in;
        half.from_above = true;
        queue_zero(queue, in->offset_used, in->source.n);
        const struct totals all = queue_measure(queue, STEP(CHECK_ROWS, teams, half));
        const double above = all.of[ENTRIES_ABOVE];
        if (all.of[ENTRIES_BELOW] == above && all.of[ENTRIES_NONZERO] == 2 * above) {
            in->source.symmetry = PAIRED;
            return all;
        }
    }
    queue_zero(queue, in->offset_used, in->source.n);
    return queue_measure(queue, STEP(CHECK_ROWS, teams, *in));
}

static struct totals screen(struct queue *queue, const struct validation *in)
{
    queue_zero(queue, in->offset_used, in->source.n);
    return queue_measure(queue, STEP(SCREEN_ROWS, specialised_teams(&in->source), *in));
}

bool fingerprints_cancel(const double *totals)
{
    uint64_t sum = 0;
    for (int part = 0; part < FINGERPRINT_PARTS; part++)
        sum += (uint64_t)totals[SCREEN_FINGERPRINT + part] << part * PART_BITS;
    return sum == 0;
}

/* One chance in 2^64 is left that it is not. */
static bool is_exactly_symmetric(const struct source *source, const double *screened)
{
    return source->upper && source->lower && is_finite(screened[SCREEN_LARGEST]) &&
           fingerprints_cancel(screened);
}

/* Also makes the source canonical. */
static struct totals check_compressed(struct arena *staging, const struct descriptor *d,
                                      struct validation *in)
{
    struct queue *queue = staging->queue;
    struct totals screened = {{[SCREEN_NOT_CANONICAL] = 1}};
    if (in->source.pointers)
        screened = screen(queue, in);
    if (screened.of[SCREEN_NOT_CANONICAL] > 0) {
        in->source = canonicalise(staging, d, in->source);
        screened = screen(queue, in);
    }
    if (is_exactly_symmetric(&in->source, screened.of))
        return (struct totals){{[ENTRIES_NONZERO] = screened.of[SCREEN_NONZERO],
                                [ENTRIES_ABOVE] = screened.of[SCREEN_NONZERO] / 2,
                                [ENTRIES_BELOW] = screened.of[SCREEN_NONZERO] / 2,
                                [ENTRIES_LARGEST] = screened.of[SCREEN_LARGEST],
                                [ENTRIES_REACH] = screened.of[SCREEN_REACH]}};
    return check_rows(queue, in);
}

struct totals check_entries(struct arena *staging, const struct descriptor *d,
                            struct validation *in)
{
    return d->diagonals ? check_diagonals(staging->queue, *in) : check_compressed(staging, d, in);
}

struct totals check_main_diagonal(const struct stored_matrix *a, const struct validation *in)
{
    const struct shape rows = usual_shape(&in->source, vector_shape(in->source.n, F64));
    return queue_measure(a->memory.queue, STEP(CHECK_DIAGONAL, on_window(a->window, rows), *in));
}
