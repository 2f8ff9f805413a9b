/* From the caller's descriptor to the matrix on the device. */
#include "solver/matrix/stored.h"

#include "solver/api/arguments.h"
#include "solver/parts/parts.h"

/* Eight vectors of doubles. */
enum { VECTOR_BYTES = 64 };

/* A key and a sorted entry, less the part that the stored matrix takes over. */
enum { SORTING_BYTES = 16 };

void make_room_for_diagonals(struct stored_matrix *a)
{
    const int64_t pitch = pitch_for(a->n);
    a->values = (a->uppers + 1) * pitch;
    double *values = arena_alloc(&a->memory, a->values, sizeof *values);
    const int *offsets = arena_to_device(&a->memory, a->offsets, a->uppers + 1, sizeof *offsets);

    const struct shape shape = {a->n, F64, a->uppers <= MOST_UNROLLED ? a->uppers : ANY,
                                a->half_bandwidth, .row_cost = 2 * a->uppers + 1};
    a->reference =
        (struct matrix){on_window(a->window, shape), a->n,          values, values, a->uppers,
                        .offsets = offsets,          .pitch = pitch};
    for (int d = 0; d <= a->uppers && d <= MOST_UNROLLED; d++)
        a->reference.near[d] = a->offsets[d];
}

static void store_diagonals(const struct source *source, struct stored_matrix *a)
{
    make_room_for_diagonals(a);
    const int64_t pitch = a->reference.pitch;
    struct storing in = {*source,
                         power_of_two(a->known.sign, -a->known.exponent),
                         .uppers = a->uppers,
                         a->reference.offsets,
                         pitch,
                         (double *)a->reference.values};
    const int all = a->uppers + 1, at_once = diagonals_at_once(a->memory.queue, source, all);
    for (; in.first < all; in.first = in.end) {
        in.end = all - in.first > at_once ? in.first + at_once : all;
        queue_run(a->memory.queue,
                  STEP(STORE_DIAGONALS,
                       usual_shape(source, source_shape((int)pitch, at_once * pitch)), in));
    }
}

/* `planted` has the parents of the rows, or is NULL. */
static void learn_from_survey(struct totals rows, int *planted, struct stored_matrix *a)
{
    struct queue *queue = a->memory.queue;
    const int64_t zero_diagonal = flagged_row(rows.of[ROWS_FIRST_ZERO_DIAGONAL]);
    if (zero_diagonal >= 0)
        queue_fail(
            queue, CGSOLVE_NOT_DEFINITE,
            "the matrix is not definite: row %lld has a zero on the diagonal, and other entries",
            (long long)zero_diagonal);

    a->known.diagonal = a->reference.diagonal;
    a->known.coupling = rows.of[ROWS_COUPLING];
    a->known.m_matrix = rows.of[ROWS_SIGNS] == 0 && rows.of[ROWS_NEGATIVE] == 0;
    a->known.some_deficit = rows.of[ROWS_SIGNS] == SLIGHT_DEFICIT;
    a->known.mixed_units = rows.of[ROWS_NEGATIVE] > (double)a->whole.n / 4;
    a->known.some_mixed_units = rows.of[ROWS_NEGATIVE] > (double)a->whole.n / 64;
    const double coupled = rows.of[ROWS_COUPLED];
    if (coupled > 0) {
        const int typical = (int)floor(rows.of[ROWS_DIAGONAL_EXPONENTS] / coupled);
        const double stiff = ldexp(STIFFNESS, typical);
        a->known.stiff = a->known.largest_entry >= stiff ? stiff : 0;
        a->known.coupling_exponent = (int)floor(rows.of[ROWS_COUPLING_EXPONENTS] / coupled);
    }
    find_null_space(a, planted, 1 / rows.of[ROWS_SLACK]);
}

static void survey(struct stored_matrix *a)
{
    struct queue *queue = a->memory.queue;
    struct arena scratch = {queue};
    struct survey in = {a->reference, a->known.bottleneck};
    struct shape shape = a->reference.shape;
    if (shape.form == SLICED && !a->window) { /* where each rank has its own storage */
        shape.form |= PLANTS;
        in.parents = arena_alloc(&scratch, a->n, sizeof *in.parents);
    }
    const struct totals rows = queue_measure(queue, in.parents ? STEP(SURVEY_AND_PLANT, shape, in)
                                                               : STEP(SURVEY_ROWS, shape, in));
    learn_from_survey(rows, in.parents, a);
    arena_free(&scratch);
}

/* The peak is while the caller's arrays lie beside ours, or once the vectors do. */
static int64_t bytes_needed(struct queue *queue, const struct descriptor *d)
{
    const int64_t n = d->matrix.n;
    const int64_t upper = d->matrix.triangle == CGSOLVE_BOTH ? (d->values + n) / 2 : d->values;
    const int64_t input = queue_on_device(queue, d->matrix.values) ? 0 : descriptor_bytes(d);
    const int64_t sorting = d->matrix.format == CGSOLVE_COO ? SORTING_BYTES * d->values : 0;
    return upper * (int64_t)sizeof(double) +
           (input + sorting > VECTOR_BYTES * n ? input + sorting : VECTOR_BYTES * n);
}

static void outline_as_stored(struct stored_matrix *a)
{
    int64_t *offsets = a->offsets ? arena_host(&a->memory, a->uppers + 1, sizeof *offsets) : NULL;
    for (int d = 0; offsets && d <= a->uppers; d++)
        offsets[d] = a->offsets[d];
    a->whole = (struct outline){a->whole.n, a->nonzeros, a->half_bandwidth, a->uppers, offsets};
}

static void store_carefully(struct arena *scratch, struct arena *staging,
                            const struct descriptor *d, struct source source, enum purpose purpose,
                            struct stored_matrix *a)
{
    struct queue *queue = scratch->queue;
    source = validate(scratch, staging, d, source, purpose, a);
    if (!queue_ok(queue))
        return;

    const int64_t known_here = (int64_t)((double)a->n / (double)a->whole.n * (double)a->known_rows);
    const bool half_full = is_half_full(a->n, a->uppers, a->nonzeros + known_here);
    if (a->offsets && device_chooses(queue->device, USE_DIAGONALS, half_full))
        store_diagonals(&source, a);
    else
        store_sliced(staging, d, source, a);
    if (a->known_rows > 0 && !source.pivots)
        queue_run(queue,
                  STEP(EMPTY_KNOWN, a->reference.shape, {a->reference, a->known.values.pivots}));
    if (a->window)
        outline_across_ranks(a);
    else
        outline_as_stored(a);
    if (purpose == FOR_SOLVING)
        survey(a);
}

static void store(struct arena *scratch, struct arena *staging, const struct descriptor *d,
                  enum purpose purpose, struct stored_matrix *a)
{
    struct queue *queue = scratch->queue;
    a->was_on_host = !queue_on_device(queue, d->matrix.values);
    a->bytes_needed = bytes_needed(queue, d);
    if (purpose == FOR_SOLVING && a->bytes_needed > queue->device->memory_bytes)
        queue_fail(queue, CGSOLVE_NO_MEMORY, "%s has only %lld", queue->device->name,
                   (long long)queue->device->memory_bytes);

    const struct source source = source_of(staging, d);
    struct totals rows;
    if (purpose == FOR_SOLVING && store_in_one_pass(d, source, a, &rows)) {
        outline_as_stored(a);
        learn_from_survey(rows, NULL, a);
    } else {
        store_carefully(scratch, staging, d, source, purpose, a);
    }
}

static void take_product(const struct descriptor *d, enum purpose purpose, struct stored_matrix *a)
{
    struct queue *queue = a->memory.queue;
    if (purpose == FOR_MULTIPLYING)
        queue_fail(queue, CGSOLVE_INVALID_MATRIX, "a matrix-free A has no entries to multiply by");
    take_callback(queue, "the matrix's product", d->matrix.product, &a->product);
    a->known.unscaled = true;
    a->bytes_needed = VECTOR_BYTES * d->matrix.n;
}

void store_matrix(struct queue *queue, const cgsolve_matrix *matrix, enum purpose purpose,
                  struct partition *partition, struct stored_matrix *a)
{
    *a = (struct stored_matrix){.memory = {queue}, .known.sign = 1, .partition = partition};
    struct arena scratch = {queue}, staging = {queue};
    struct descriptor descriptor;
    if (read_descriptor(&scratch, matrix, partition, &descriptor) && partition)
        take_window(&staging, &descriptor, partition);
    const bool sound = queue_ok(queue);
    if (sound) {
        a->n = (int)descriptor.matrix.n;
        a->window = partition ? partition->window : NULL;
        a->whole.n = a->window ? a->window->whole : a->n;
        queue_reserve_totals(queue, (int)smaller((double)a->whole.n, CGSOLVE_MAX_ROWS));
    }
    if (sound && descriptor.matrix.format == CGSOLVE_MATRIX_FREE)
        take_product(&descriptor, purpose, a);
    else if (sound)
        store(&scratch, &staging, &descriptor, purpose, a);
    arena_free(&staging);
    arena_free(&scratch);
}
