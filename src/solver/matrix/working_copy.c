/* The matrix as the iteration reads it: through a table if it has few distinct rows, and in float
 * for single precision. */
#include "kernels/blas/kernels.h"
#include "solver/matrix/stored.h"

/* Rows in the first try, which is all that a matrix with varying coefficients costs. */
enum { SAMPLE_ROWS = 4 * TABLE_ROWS };

static bool rows_fit_table(struct queue *queue, struct row_kinds in, int rows)
{
    int too_many = 1;
    struct shape shape = in.a.shape;
    shape.rows = rows;
    struct step steps[] = {STEP(CLASSIFY, shape, in), STEP(CONFIRM_KIND, shape, in)};
    steps[0].skip = steps[1].skip = in.too_many;
    queue_run_steps(queue, steps, 2);
    queue_copy(queue, &too_many, in.too_many, sizeof too_many);
    return !too_many;
}

static void try_table(struct stored_matrix *a)
{
    struct queue *queue = a->memory.queue;
    struct arena scratch = {queue};
    const int sample = a->n < SAMPLE_ROWS ? a->n : SAMPLE_ROWS;
    struct row_kinds in = {
        a->reference, arena_zeros(&scratch, TABLE_ROWS, sizeof *in.hashes),
        arena_alloc(&scratch, sample, 1),
        arena_zeros(&a->memory, (int64_t)TABLE_ROWS * TABLE_PITCH, sizeof(double)),
        arena_zeros(&scratch, 1, sizeof *in.too_many)};
    if (rows_fit_table(queue, in, sample)) {
        in.kinds = arena_alloc(&a->memory, a->n, 1);
        if (rows_fit_table(queue, in, a->n)) {
            device_count_use(queue->device, USE_TABLE);
            a->working.shape.form |= TABLE;
            a->working.kinds = in.kinds;
            a->working.table = in.table;
        }
    }
    arena_free(&scratch);
}

static const float *as_f32(struct stored_matrix *a, const double *values, int64_t count)
{
    float *copy = arena_alloc(&a->memory, count, sizeof *copy);
    const int64_t most = (int64_t)1 << 30;
    for (int64_t at = 0; copy && at < count; at += most) {
        const struct shape part =
            copy_shape((int)(count - at < most ? count - at : most), F64, F32);
        queue_run(a->memory.queue, STEP(COPY, part, {values + at, copy + at}));
    }
    return copy;
}

void make_working_copy(struct stored_matrix *a, enum scalar type)
{
    cgsolve_device *device = a->memory.queue->device;
    if (!queue_ok(a->memory.queue))
        return;
    a->working = a->reference;

    const int form = a->reference.shape.form;
    const bool has_kernels = (form >= 2 && form <= 4) || form == MOST_UNROLLED;
    const int64_t bytes = a->values * (int64_t)size_of(type);
    if (has_kernels && device_allows(device, USE_TABLE, bytes > device->tuning.table_bytes))
        try_table(a);

    if (type == F32) {
        a->working.shape.real = F32;
        const float *values = as_f32(a, a->reference.values, a->values);
        const ptrdiff_t diagonal =
            (const double *)a->reference.diagonal - (const double *)a->reference.values;
        a->working.values = values;
        a->working.diagonal = values ? values + diagonal : NULL;
        if (a->working.table)
            a->working.table = as_f32(a, a->working.table, (int64_t)TABLE_ROWS * TABLE_PITCH);
    }
}
