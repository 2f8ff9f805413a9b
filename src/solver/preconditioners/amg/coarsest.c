/* The inverse of the last level, by L D L' in double. It is so small that the host forms it. */
#include "solver/preconditioners/amg/amg.h"

/* With blocks, a pivot below this share of its diagonal entry is the rounding of floats. */
#define VANISHED 0x1p-20

struct dense {
    int n;
    double a[DENSE_UNKNOWNS][DENSE_UNKNOWNS];
    double diagonal[DENSE_UNKNOWNS];
    bool by_row_sums;
    double row_sums[DENSE_UNKNOWNS];
    double lower[DENSE_UNKNOWNS][DENSE_UNKNOWNS]; /* the inverse of L */
    double inverse[DENSE_UNKNOWNS * DENSE_UNKNOWNS];
};

static void fetch(struct arena *scratch, const struct sparse_level *level, struct dense *d)
{
    const int size = level->size;
    struct sparse a = size == 1 ? level->graph.a : level->m.a;
    a.starts = (int64_t *)arena_to_host(scratch, a.starts, a.rows + 1, sizeof *a.starts);
    a.columns = (int *)arena_to_host(scratch, a.columns, a.count, sizeof *a.columns);
    a.values = (float *)arena_to_host(scratch, a.values, a.count * size * size, sizeof *a.values);
    const float *row_sums = arena_to_host(scratch, level->graph.row_sums, a.rows, sizeof *row_sums);
    if (!queue_ok(scratch->queue))
        return;

    d->n = unknowns_of(level);
    d->by_row_sums = size == 1;
    for (int i = 0; i < d->n; i++) {
        const int node = i / size;
        double sum = 0;
        for (int k = 0; k < length_of(&a, node); k++) {
            const struct block block = block_at(&a, node, k, size, size);
            for (int c = 0; c < size; c++)
                sum += d->a[i][a.columns[a.starts[node] + k] * size + c] =
                    block.values[i % size * block.pitch + c];
        }
        d->row_sums[i] = row_sums[node];
        d->diagonal[i] = d->by_row_sums ? d->row_sums[i] - sum : d->a[i][i];
    }
}

/* Taken from the row sum, the last pivot of each singular part is exactly 0. */
static double pivot_of(const struct dense *d, int k)
{
    if (!d->by_row_sums)
        return d->a[k][k] > VANISHED * d->diagonal[k] ? d->a[k][k] : 0;
    double pivot = d->row_sums[k];
    for (int j = k + 1; j < d->n; j++)
        pivot -= d->a[k][j];
    return pivot;
}

static void eliminate(struct dense *d, int k, double pivot)
{
    for (int i = k + 1; i < d->n; i++) {
        const double factor = d->a[k][i] / pivot;
        for (int j = i; j < d->n; j++)
            d->a[i][j] -= factor * d->a[k][j];
        for (int j = 0; j <= k; j++)
            d->lower[i][j] -= factor * d->lower[k][j];
        d->row_sums[i] -= factor * d->row_sums[k];
    }
}

/* The diagonal entry stands in for a pivot that is not positive, so the inverse always is. */
static void invert(struct dense *d)
{
    const int n = d->n;
    for (int k = 0; k < n; k++) {
        const double pivot = pivot_of(d, k), divisor = pivot > 0 ? pivot : d->diagonal[k];
        d->lower[k][k] = 1;
        if (pivot > 0)
            eliminate(d, k, pivot);
        for (int i = 0; divisor > 0 && i <= k; i++) {
            const double factor = d->lower[k][i] / divisor;
            for (int j = 0; j <= i; j++)
                d->inverse[i * n + j] += factor * d->lower[k][j];
        }
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++)
            d->inverse[j * n + i] = d->inverse[i * n + j];
}

double *invert_level(struct arena *memory, const struct sparse_level *level)
{
    struct arena scratch = {memory->queue};
    struct dense *d = arena_host(&scratch, 1, sizeof *d);
    double *inverse = NULL;
    if (d) {
        fetch(&scratch, level, d);
        invert(d);
        inverse = arena_copy(memory, d->inverse, (int64_t)d->n * d->n, sizeof *inverse);
    }
    arena_free(&scratch);
    return inverse;
}
