#include "solver/matrix/csr_builder.h"

#include <stdlib.h>

struct entry {
    int column;
    int64_t order;
    double value;
};

/* While counting, row i's count is two places on. Summed up, that leaves its start one place on,
 * and placing the entries moves that to its end, where it belongs. */
void add_entry(const struct csr *rows, int i, int j, double value)
{
    if (!rows->values) {
        rows->starts[i + 2]++;
        return;
    }
    const int64_t at = rows->starts[i + 1]++;
    rows->columns[at] = j;
    rows->values[at] = value;
}

static int by_column(const void *a, const void *b)
{
    const struct entry *left = a, *right = b;
    if (left->column != right->column)
        return left->column < right->column ? -1 : 1;
    return left->order < right->order ? -1 : 1;
}

static void sort_rows(struct csr rows, int n, struct entry *row)
{
    int64_t kept = 0, next = 0;
    for (int i = 0; i < n; i++) {
        int64_t length = 0;
        bool sorted = true;
        for (; next < rows.starts[i + 1]; next++, length++) {
            row[length] = (struct entry){rows.columns[next], length, rows.values[next]};
            sorted &= length == 0 || row[length - 1].column <= row[length].column;
        }
        if (!sorted)
            qsort(row, length, sizeof *row, by_column);

        for (int64_t k = 0; k < length; k++) {
            const bool repeats = k > 0 && row[k].column == row[k - 1].column;
            kept += !repeats;
            rows.columns[kept - 1] = row[k].column;
            rows.values[kept - 1] = repeats ? rows.values[kept - 1] + row[k].value : row[k].value;
        }
        rows.starts[i + 1] = kept;
    }
}

struct csr build_csr(struct arena *arena, int n, entry_list *list, const void *context)
{
    struct queue *queue = arena->queue;
    struct csr rows = {.starts = arena_host(arena, (int64_t)n + 2, sizeof(int64_t))};
    if (!queue_ok(queue))
        return rows;

    list(queue, context, &rows);
    int64_t longest = 0;
    for (int i = 0; i < n; i++) {
        longest = rows.starts[i + 2] > longest ? rows.starts[i + 2] : longest;
        rows.starts[i + 2] += rows.starts[i + 1];
    }
    rows.columns = arena_host(arena, rows.starts[n + 1], sizeof *rows.columns);
    rows.values = arena_host(arena, rows.starts[n + 1], sizeof *rows.values);
    struct entry *row = arena_host(arena, longest, sizeof *row);
    if (queue_ok(queue)) {
        list(queue, context, &rows);
        sort_rows(rows, n, row);
    }
    return rows;
}

struct descriptor describe_csr(struct csr rows, int n, cgsolve_triangle triangle)
{
    return (struct descriptor){.values = rows.starts[n],
                               .matrix = {.format = CGSOLVE_CSR,
                                          .triangle = (int32_t)triangle,
                                          .n = n,
                                          .values = rows.values,
                                          .pointer_type = CGSOLVE_INT64,
                                          .entries = rows.starts[n],
                                          .pointers = rows.starts,
                                          .columns = rows.columns}};
}
