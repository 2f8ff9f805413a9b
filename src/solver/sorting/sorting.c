#include "solver/sorting/sorting.h"

#include <stdlib.h>

#include "kernels/sorting/kernels.h"

static void scan(struct arena *scratch, int64_t *counts, int length, int64_t first)
{
    const int chunks = (length - 1) / CHUNK + 1;
    const struct shape shape = {chunks, F64, WHOLE_WARP, .row_cost = CHUNK};
    struct scan in = {counts, length, .first = first};
    if (chunks > 1) {
        in.chunk_sums = arena_alloc(scratch, chunks + 1, sizeof *in.chunk_sums);
        queue_run(scratch->queue, STEP(SUM_CHUNKS, shape, in));
        scan(scratch, in.chunk_sums, chunks, first);
    }
    queue_run(scratch->queue, STEP(SCAN_CHUNKS, shape, in));
}

int64_t counts_to_starts(struct queue *queue, int64_t *counts, int rows, int64_t first)
{
    struct arena scratch = {queue};
    int64_t end = 0;
    if (rows == 0) {
        queue_copy(queue, counts, &first, sizeof first);
        return first;
    }
    scan(&scratch, counts, rows, first);
    arena_free(&scratch);
    if (queue_ok(queue))
        queue_copy(queue, &end, counts + rows, sizeof end);
    return end;
}

void sort_rows(struct queue *queue, const int64_t *starts, int rows, uint64_t *keys, int64_t count)
{
    queue_run(queue,
              STEP(SORT_ROWS, for_storing(team_shape(rows, F64, count, starts)), {starts, keys}));
}

int64_t sort_distinct(void *items, int64_t count, size_t size,
                      int (*order)(const void *, const void *))
{
    if (!items)
        return 0;
    char *all = items;
    int64_t kept = 0;
    qsort(all, count, size, order);
    for (int64_t k = 0; k < count; k++)
        if (kept == 0 || order(all + k * size, all + (kept - 1) * size) != 0)
            memmove(all + kept++ * size, all + k * size, size);
    return kept;
}

int by_int64(const void *a, const void *b)
{
    const int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}
