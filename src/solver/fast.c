/* The matrix as the iteration reads it: through a table if it has few distinct rows, and in float
 * for single precision. */
#include "solver/stored.h"

/* Rows in the first try, which is all that a matrix with varying coefficients costs. */
enum { SAMPLE_ROWS = 4 * TABLE_ROWS };

static bool rows_fit_table(struct queue *queue, struct row_kinds in, int rows)
{
    int too_many = 1;
    run_step(queue, (struct step){CLASSIFY, rows, .skip = in.too_many, .in.row_kinds = in});
    run_step(queue, (struct step){CONFIRM_KIND, rows, .skip = in.too_many, .in.row_kinds = in});
    copy_bytes(queue, &too_many, in.too_many, sizeof too_many);
    return !too_many;
}

static void try_table(struct stored *a)
{
    struct queue *queue = a->memory.queue;
    struct arena scratch = {queue};
    const int sample = a->n < SAMPLE_ROWS ? a->n : SAMPLE_ROWS;
    struct row_kinds in = {
        a->exact, take_zeros(&scratch, TABLE_ROWS, sizeof *in.hashes), take(&scratch, sample, 1),
        take_zeros(&a->memory, (int64_t)TABLE_ROWS * TABLE_PITCH, sizeof(double)),
        take_zeros(&scratch, 1, sizeof *in.too_many)};
    in.a.shape.form = ANY; /* the CPU tells tiles near the end by the step's rows */
    if (rows_fit_table(queue, in, sample)) {
        in.a = a->exact;
        in.kinds = take(&a->memory, a->n, 1);
        if (rows_fit_table(queue, in, a->n)) {
            a->fast.shape.form |= TABLE;
            a->fast.kinds = in.kinds;
            a->fast.table = in.table;
        }
    }
    give_back(&scratch);
}

static const float *narrowed(struct stored *a, const double *values, int64_t count)
{
    float *narrow = take(&a->memory, count, sizeof *narrow);
    const int64_t most = (int64_t)1 << 30;
    for (int64_t at = 0; narrow && at < count; at += most)
        run_step(a->memory.queue,
                 (struct step){CONVERT, (int)(count - at < most ? count - at : most),
                               .single = true, .out = {narrow + at}, .in.vectors.x = values + at});
    return narrow;
}

void make_fast(struct stored *a, bool single)
{
    const cgsolve_device *device = a->memory.queue->device;
    if (!ok(a->memory.queue))
        return;
    a->fast = a->exact;

    const int form = a->exact.shape.form;
    const bool has_kernels = (form >= 2 && form <= 4) || form == MOST_UNROLLED;
    const double bytes = (double)a->values * (single ? sizeof(float) : sizeof(double));
    if (has_kernels && chooses(device, USE_TABLE, bytes > (double)device->cache_bytes))
        try_table(a);

    if (single) {
        const float *values = narrowed(a, a->exact.values, a->values);
        const ptrdiff_t diagonal =
            (const double *)a->exact.diagonal - (const double *)a->exact.values;
        a->fast.values = values;
        a->fast.diagonal = values ? values + diagonal : NULL;
        if (a->fast.table)
            a->fast.table = narrowed(a, a->fast.table, (int64_t)TABLE_ROWS * TABLE_PITCH);
    }
}
