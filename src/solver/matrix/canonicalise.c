/* Making canonical CSR on the device: from COO or unsorted rows, by adding missing mirrors, or of
 * the border alone. */
#include "solver/matrix/stored.h"
#include "solver/sorting/sorting.h"

static int64_t read_index(struct queue *queue, const void *array, bool wide, int64_t at)
{
    int64_t as_wide = 0;
    int32_t as_narrow = 0;
    const size_t size = wide ? sizeof as_wide : sizeof as_narrow;
    queue_copy(queue, wide ? (void *)&as_wide : &as_narrow, (const char *)array + at * size, size);
    return wide ? as_wide : as_narrow;
}

static void check_pointers(struct queue *queue, const struct binning *in)
{
    const struct source *s = &in->source;
    const struct step check = STEP(CHECK_POINTERS, vector_shape(s->n, F64), *in);
    const int i = (int)flagged_row(queue_measure(queue, check).of[FIRST_DECREASE]);
    if (i >= 0)
        queue_fail(queue, CGSOLVE_INVALID_MATRIX,
                   "the pointers decrease, from %lld to %lld, at position %d",
                   (long long)read_index(queue, s->pointers, s->wide_pointers, i),
                   (long long)read_index(queue, s->pointers, s->wide_pointers, i + 1), i + 1);
}

static void check_index(struct queue *queue, const struct source *s, const void *indices,
                        int64_t at, const char *kind)
{
    const int64_t index = read_index(queue, indices, s->wide_columns, at);
    if (index < s->base || index >= s->n + s->base)
        queue_fail(queue, CGSOLVE_INVALID_MATRIX,
                   "entry %lld has the %s index %lld, outside the range %d to %d", (long long)at,
                   kind, (long long)index, s->base, s->n + s->base - 1);
}

/* A key has room for a column, and gives its other bits to a place among the values. */
static struct binning start_binning(struct arena *scratch, const struct source *source,
                                    int64_t values)
{
    const int place_bits = __builtin_clzll((uint64_t)source->n);
    if (values >> place_bits > 0)
        queue_fail(scratch->queue, CGSOLVE_INVALID_MATRIX,
                   "%lld entries are too many to sort; give both triangles as sorted CSR",
                   (long long)values);
    return (struct binning){*source, .place_bits = place_bits, .share = 1,
                            .cursors = arena_zeros(scratch, source->n + 1, sizeof(int64_t))};
}

/* `binning` is a step on *in that has counted the keys. It runs again to place them. */
static struct source finish_binning(struct arena *scratch, struct arena *out, struct binning *in,
                                    struct step binning)
{
    struct queue *queue = scratch->queue;
    const int n = in->source.n;
    const int64_t keys = counts_to_starts(queue, in->cursors, n, 0);
    in->key_starts = arena_copy(scratch, in->cursors, n + 1, sizeof *in->key_starts);
    in->keys = arena_alloc(scratch, keys, sizeof *in->keys);
    binning.in = in;
    queue_run(queue, binning);
    sort_rows(queue, in->key_starts, n, in->keys, keys);

    const struct shape rows = for_storing(team_shape(n, F64, keys, in->key_starts));
    in->starts = arena_alloc(out, n + 1, sizeof *in->starts);
    queue_run(queue, STEP(MERGE_REPEATS, rows, *in));
    const int64_t entries = counts_to_starts(queue, in->starts, n, 0);
    in->columns = arena_alloc(out, entries, sizeof *in->columns);
    in->values = arena_alloc(out, entries, sizeof *in->values);
    queue_run(queue, STEP(MERGE_REPEATS, rows, *in));
    return (struct source){n,
                           in->source.upper,
                           in->source.lower,
                           array_of(in->values, F64),
                           .width = n,
                           .pointers = in->starts,
                           in->columns,
                           .wide_pointers = true,
                           .entries = entries};
}

/* The same, with the result in the place of what `staging` holds. Frees `scratch`. */
static struct source rebin(struct arena *scratch, struct arena *staging, struct binning *in,
                           struct step binning)
{
    struct arena out = {staging->queue};
    const struct source source = finish_binning(scratch, &out, in, binning);
    arena_free(scratch);
    arena_free(staging);
    *staging = out;
    return source;
}

struct source canonicalise(struct arena *staging, const struct descriptor *d, struct source source)
{
    struct queue *queue = staging->queue;
    struct arena scratch = {queue};
    struct binning in = start_binning(&scratch, &source, d->values);
    struct shape shape = source_teams(&source);
    if (d->matrix.format == CGSOLVE_COO) {
        in.rows = arena_to_device(&scratch, d->matrix.rows, source.entries,
                                  index_size(d->matrix.index_type));
        const int batches = source.n > SOME_ROWS ? source.n : SOME_ROWS;
        in.batch = source.entries / batches + 1;
        shape = for_storing(team_shape(batches, F64, source.entries, NULL));
    } else {
        check_pointers(queue, &in);
    }

    const struct step binning = STEP(BIN_ENTRIES, shape, in);
    const int64_t at = source.entries - (int64_t)queue_measure(queue, binning).of[OUT_OF_RANGE];
    if (at < source.entries) {
        if (in.rows)
            check_index(queue, &source, in.rows, at, "row");
        check_index(queue, &source, source.columns, at, d->transposed ? "row" : "column");
    }
    return rebin(&scratch, staging, &in, binning);
}

struct source transposed(struct arena *staging, const struct descriptor *d, struct source source)
{
    struct arena scratch = {staging->queue};
    struct binning in = start_binning(&scratch, &source, d->values);
    in.transposes = true;
    const struct step binning = STEP(BIN_ENTRIES, source_teams(&source), in);
    queue_run(staging->queue, binning);
    return rebin(&scratch, staging, &in, binning);
}

struct border take_border(struct arena *memory, const struct descriptor *d, struct source source,
                          const double *pivots)
{
    struct arena scratch = {memory->queue};
    struct binning in = start_binning(&scratch, &source, d->values);
    in.pivots = pivots;
    const struct step binning = STEP(BIN_BORDER, source_teams(&source), in);
    const bool some = queue_measure(memory->queue, binning).of[SOME_BORDER] > 0;
    if (ranks_maximum(memory->queue, some))
        finish_binning(&scratch, memory, &in, binning);
    arena_free(&scratch);
    return (struct border){in.starts, in.columns, in.values};
}

struct source add_mirrors(struct arena *staging, const struct descriptor *d, struct source source)
{
    struct arena scratch = {staging->queue};
    struct binning in = start_binning(&scratch, &source, d->values);
    in.share = source.upper && source.lower ? 0.5 : 1;
    const struct step binning = STEP(BIN_PAIRS, source_teams(&source), in);
    queue_run(staging->queue, binning);
    source = rebin(&scratch, staging, &in, binning);
    source.upper = source.lower = true;
    source.symmetry = EXACT;
    return source;
}
