/* From the caller's descriptor to the matrix on the device. */
#include "solver/stored.h"

/* A row is stiff if its diagonal entry is this many powers of two above the typical one. */
enum { STIFF_EXPONENT = 20 };

/* Eight vectors of doubles. */
enum { VECTOR_BYTES = 64 };

static void store_diagonals(const struct source *source, struct stored *a)
{
    const int64_t pitch = pitch_for(a->n);
    a->values = (a->uppers + 1) * pitch;
    double *values = take(&a->memory, a->values, sizeof *values);
    const int *offsets = to_device(&a->memory, a->offsets, a->uppers + 1, sizeof *offsets);

    const int form = a->uppers <= MOST_UNROLLED ? a->uppers : ANY;
    a->exact = (struct matrix){{form, half_bandwidth(a)}, a->n,          values, values, a->uppers,
                               .offsets = offsets,        .pitch = pitch};
    for (int d = 0; d <= a->uppers && d <= MOST_UNROLLED; d++)
        a->exact.near[d] = a->offsets[d];

    struct storing in = {
        *source, power_of_two(a->sign, -a->exponent), .uppers = a->uppers, offsets, pitch, values};
    const int all = a->uppers + 1, at_once = diagonals_at_once(a->memory.queue, source, all);
    for (; in.first < all; in.first = in.end) {
        in.end = all - in.first > at_once ? in.first + at_once : all;
        run_step(a->memory.queue, (struct step){STORE_DIAGONALS, (int)pitch, .in.storing = in});
    }
}

static void survey(struct stored *a)
{
    struct queue *queue = a->memory.queue;
    const struct totals rows =
        measure(queue, (struct step){SURVEY_ROWS, a->n, .in.product.a = a->exact});
    const int hollow = flagged_row(rows.of[ROWS_FIRST_HOLLOW]);
    if (hollow >= 0)
        fail(queue, CGSOLVE_NOT_DEFINITE,
             "the matrix is not definite: row %d has a zero on the diagonal, and other entries",
             hollow);

    a->has_empty_rows = rows.of[ROWS_FIRST_EMPTY] > 0;
    a->closed = rows.of[ROWS_LEAK] == 0;
    a->coupling = rows.of[ROWS_COUPLING];
    const double coupled = rows.of[ROWS_COUPLED];
    if (coupled > 0) {
        const int typical = (int)floor(rows.of[ROWS_DIAGONAL_EXPONENTS] / coupled);
        const double stiff = ldexp(1.0, typical + STIFF_EXPONENT);
        a->stiff = a->largest >= stiff ? stiff : 0;
        a->coupling_exponent = (int)floor(rows.of[ROWS_COUPLING_EXPONENTS] / coupled);
    }
}

/* The peak is while the caller's arrays lie beside ours, or once the vectors do. */
static int64_t bytes_needed(struct queue *queue, const struct descriptor *d)
{
    const int64_t n = d->matrix.n;
    const int64_t upper = d->matrix.triangle == CGSOLVE_BOTH ? (d->values + n) / 2 : d->values;
    const int64_t input = on_device(queue, d->matrix.values) ? 0 : descriptor_bytes(d);
    return upper * (int64_t)sizeof(double) + (input > VECTOR_BYTES * n ? input : VECTOR_BYTES * n);
}

/* Rows that are already tidy, as most are, never come to the host. */
static struct source tidy_source(struct arena *scratch, struct arena *staging, struct descriptor *d)
{
    if (d->matrix.format != CGSOLVE_COO) {
        const struct source source = source_of(staging, d, to_device);
        const struct step find = {FIND_UNTIDY, source.n, .in.inspection.source = source};
        if (d->diagonals || measure(scratch->queue, find).of[0] == 0)
            return source;
        give_back(staging);
    }
    tidy(scratch, d);
    return source_of(staging, d, to_device);
}

static void store(struct arena *scratch, struct arena *staging, struct descriptor *d,
                  enum purpose purpose, struct stored *a)
{
    struct queue *queue = scratch->queue;
    a->n = (int)d->matrix.n;
    a->was_on_host = !on_device(queue, d->matrix.values);
    a->bytes_needed = bytes_needed(queue, d);
    if (purpose == FOR_SOLVING && a->bytes_needed > queue->device->memory_bytes)
        fail(queue, CGSOLVE_NO_MEMORY, "%s has only %lld", queue->device->name,
             (long long)queue->device->memory_bytes);
    reserve_totals(queue, a->n);

    const double tolerance =
        d->matrix.value_type == CGSOLVE_SINGLE ? FLOAT_SYMMETRY : STRICT_SYMMETRY;
    const struct source source = tidy_source(scratch, staging, d);
    inspect(scratch, d, &source, tolerance, purpose, a);
    if (!ok(queue))
        return;

    const bool half_full = (a->uppers + 1.0) * a->n <= (double)(a->nonzeros + a->n);
    if (chooses(queue->device, USE_DIAGONALS, half_full))
        store_diagonals(&source, a);
    else
        store_sliced(scratch, staging, d, &source, a);
    if (purpose == FOR_SOLVING)
        survey(a);
}

void store_matrix(struct queue *queue, const cgsolve_matrix *matrix, enum purpose purpose,
                  struct stored *a)
{
    *a = (struct stored){.memory = {queue}, .sign = 1};
    struct arena scratch = {queue}, staging = {queue};
    struct descriptor descriptor;
    if (read_descriptor(&scratch, matrix, &descriptor))
        store(&scratch, &staging, &descriptor, purpose, a);
    give_back(&staging);
    give_back(&scratch);
}
