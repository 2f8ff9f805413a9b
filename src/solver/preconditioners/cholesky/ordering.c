#include "solver/preconditioners/cholesky/ordering.h"

#include "kernels/matrix/terms.h"

int64_t folded_width(const struct stored_matrix *a)
{
    const struct outline *whole = &a->whole;
    int64_t round = whole->offsets ? 0 : whole->n;
    for (int d = 1; whole->offsets && d <= whole->uppers; d++) {
        const int64_t offset = whole->offsets[d], back = whole->n - offset;
        round = (int64_t)larger((double)round, (double)(offset < back ? offset : back));
    }
    return 2 * round;
}

/* A few searches on the device turn nearly every other matrix away, before the host sees it. */
static bool looks_thin(const struct stored_matrix *a, int widest)
{
    if (a->nonzeros > (2 * widest + 1) * (int64_t)a->n)
        return false;
    struct arena scratch = {a->memory.queue};
    const struct probing in = {a->reference, 2 * widest,
                               arena_zeros(&scratch, a->n, sizeof *in.reached),
                               arena_alloc(&scratch, PROBES * PROBE_ROWS, sizeof *in.queues),
                               arena_zeros(&scratch, 1, sizeof *in.wide)};
    const struct shape probes = {PROBES, F64, WHOLE_WARP | (in.a.shape.form & SLICED)};
    int wide = 1;
    queue_run(scratch.queue, STEP(PROBE, probes, in));
    queue_copy(scratch.queue, &wide, in.wide, sizeof wide);
    arena_free(&scratch);
    return !wide;
}

static struct matrix on_host(struct arena *scratch, const struct stored_matrix *stored)
{
    struct matrix a = stored->reference;
    a.values = arena_to_host(scratch, a.values, stored->values, sizeof(double));
    a.offsets = stored->offsets;
    if (a.slices) {
        a.columns = arena_to_host(scratch, a.columns, stored->values - a.n, sizeof *a.columns);
        a.slices = arena_to_host(scratch, a.slices, (a.n - 1) / SLICE + 2, sizeof *a.slices);
    }
    if (a.tails)
        a.tails = arena_to_host(scratch, a.tails, a.n + 1, sizeof *a.tails);
    return a;
}

/* In a band, the rows within k steps of any one lie within k widths of it. */
static bool spreads_too_fast(const struct matrix *a, int start, int widest, int *queue,
                             uint8_t *reached)
{
    const int form = a->shape.form & SLICED;
    int count = 1;
    queue[0] = start;
    reached[start] = 1;
    for (int64_t head = 0, steps = 1; head < count; steps++) {
        for (const int end = count; head < end; head++) {
            const struct terms terms = terms_of(a, queue[head], form);
            for (int k = 0; k < terms.count; k++) {
                const struct term term = term_of(a, &terms, k, form);
                if (term.value != 0 && !reached[term.column]) {
                    reached[term.column] = 1;
                    queue[count++] = term.column;
                }
            }
        }
        if (count > 2 * steps * widest + 1)
            return true;
    }
    return false;
}

bool is_surely_wider(const struct stored_matrix *a, int widest)
{
    struct arena scratch = {a->memory.queue};
    const struct matrix window = on_host(&scratch, a);
    int *queue = arena_host_room(&scratch, a->n, sizeof *queue);
    uint8_t *reached = arena_host(&scratch, a->n, 1);
    bool wider = false;
    for (int k = 0; reached && k < a->n && !wider; k++) {
        const int start = (int)(((int64_t)k + a->n / 2) % a->n);
        wider = !reached[start] && spreads_too_fast(&window, start, widest, queue, reached);
    }
    arena_free(&scratch);
    return wider;
}

/* A search in progress. A row's place counts from 1, and is 0 until the row is reached. */
struct search {
    struct matrix a;
    struct band_order order;
    int count, width;
};

/* Numbers the rows connected to `start` breadth first. Gives up once the width passes `widest`. */
static bool number_from(struct search *s, int start, int widest)
{
    const int form = s->a.shape.form & SLICED;
    int head = s->count;
    s->order.rows[s->count++] = start;
    s->order.places[start] = s->count;
    for (; head < s->count && s->width <= widest; head++) {
        const struct terms terms = terms_of(&s->a, s->order.rows[head], form);
        for (int k = 0; k < terms.count; k++) {
            const struct term term = term_of(&s->a, &terms, k, form);
            if (term.value != 0 && !s->order.places[term.column]) {
                s->order.rows[s->count++] = term.column;
                s->order.places[term.column] = s->count;
            }
        }
        s->width = s->count - 1 - head > s->width ? s->count - 1 - head : s->width;
    }
    return s->width <= widest;
}

/* Cuthill and McKee's order. A first search finds an end of each connected part to start from; it
 * may begin in the middle, and so run both ways at once. */
static bool number_all(struct search *s, int widest)
{
    for (int i = 0; i < s->a.n; i++) {
        if (s->order.places[i])
            continue;
        struct search trial = *s;
        if (!number_from(&trial, i, 4 * widest))
            return false;
        for (int k = s->count; k < trial.count; k++)
            s->order.places[s->order.rows[k]] = 0;
        if (!number_from(s, s->order.rows[trial.count - 1], widest))
            return false;
    }
    for (int i = 0; i < s->a.n; i++)
        s->order.places[i]--;
    return true;
}

static int search_on_host(struct arena *memory, const struct stored_matrix *a, int widest,
                          struct band_order *order)
{
    struct arena scratch = {memory->queue};
    struct search s = {
        on_host(&scratch, a),
        {arena_host(&scratch, a->n, sizeof(int)), arena_host(&scratch, a->n, sizeof(int))}};
    const bool found = queue_ok(scratch.queue) && number_all(&s, widest);
    if (found)
        *order = (struct band_order){arena_copy(memory, s.order.rows, a->n, sizeof(int)),
                                     arena_copy(memory, s.order.places, a->n, sizeof(int))};
    arena_free(&scratch);
    return found ? s.width : 0;
}

int find_band_order(struct arena *memory, const struct stored_matrix *a, int widest,
                    struct band_order *order)
{
    if (folded_width(a) > widest)
        return looks_thin(a, widest) ? search_on_host(memory, a, widest, order) : 0;
    *order = (struct band_order){arena_alloc(memory, a->n, sizeof(int)),
                                 arena_alloc(memory, a->n, sizeof(int))};
    queue_run(memory->queue, STEP(FOLD_RING, vector_shape(a->n, F64), {a->n, *order}));
    return (int)folded_width(a);
}
