#include "solver/matrix/descriptor.h"

#include <stdlib.h>

#include "solver/api/arguments.h"

/* No array is this long, and sizes below it cannot overflow. */
#define LONGEST ((int64_t)1 << 50)

/* Across ranks. Beyond it, the exact sums over a part would keep too few bits of each term. */
#define MOST_SHARED_ROWS ((int64_t)1 << 37)

static bool in_range(struct queue *queue, const char *name, int64_t value, int64_t least,
                     int64_t most)
{
    return (least <= value && value <= most) ||
           queue_fail(queue, CGSOLVE_INVALID_MATRIX,
                      "the matrix's %s is %lld, outside %lld to %lld", name, (long long)value,
                      (long long)least, (long long)most);
}

static bool given(struct queue *queue, const char *name, const void *array, int64_t length)
{
    return array || length == 0 ||
           queue_fail(queue, CGSOLVE_INVALID_ARGUMENT, "the matrix's %s is NULL", name);
}

static int by_offset(const void *a, const void *b)
{
    const int64_t left = ((const struct source_diagonal *)a)->offset;
    const int64_t right = ((const struct source_diagonal *)b)->offset;
    return (left > right) - (left < right);
}

static bool list_diagonals(struct arena *scratch, struct descriptor *d)
{
    const cgsolve_matrix *m = &d->matrix;
    const bool band = m->format == CGSOLVE_BAND;
    const int64_t *offsets = band ? NULL : arena_to_host(scratch, m->offsets, m->diagonals, 8);
    d->diagonals = arena_host(scratch, m->diagonals, sizeof *d->diagonals);
    if (!queue_ok(scratch->queue))
        return false;
    const int64_t lowest = m->triangle == CGSOLVE_UPPER ? 0 : 1 - m->n;
    const int64_t highest = m->triangle == CGSOLVE_LOWER ? 0 : m->n - 1;
    for (int64_t k = 0; k < m->diagonals; k++) {
        const int64_t offset = band ? m->superdiagonals - k : offsets[k];
        if (lowest <= offset && offset <= highest)
            d->diagonals[d->count++] = (struct source_diagonal){band ? k : k * m->stride, offset};
    }
    qsort(d->diagonals, d->count, sizeof *d->diagonals, by_offset);
    for (int k = 1; k < d->count; k++)
        if (d->diagonals[k].offset == d->diagonals[k - 1].offset)
            return queue_fail(scratch->queue, CGSOLVE_INVALID_MATRIX,
                              "the offset %lld is listed twice", (long long)d->diagonals[k].offset);
    return true;
}

static bool read_diagonals(struct arena *scratch, struct descriptor *d)
{
    struct queue *queue = scratch->queue;
    cgsolve_matrix *m = &d->matrix;
    const bool band = m->format == CGSOLVE_BAND;
    if (m->width == 0 || band)
        m->width = m->own_rows;
    const int64_t lines = band ? m->own_rows : m->diagonals,
                  length = band ? m->diagonals : m->width;
    if (m->stride == 0)
        m->stride = length;
    if (!in_range(queue, "diagonals", m->diagonals, 0, INT32_MAX) ||
        !in_range(queue, "width", m->width, m->own_rows > 0, LONGEST) ||
        !in_range(queue, "stride", m->stride, length, LONGEST / (lines + 1)))
        return false;
    d->values = lines > 0 && m->own_rows > 0 ? (lines - 1) * m->stride + length : 0;
    return (band ? in_range(queue, "superdiagonals", m->superdiagonals, 0, m->diagonals - 1)
                 : given(queue, "offsets", m->offsets, m->diagonals)) &&
           list_diagonals(scratch, d);
}

static int64_t pointer_at(struct arena *scratch, const cgsolve_matrix *m, int64_t row)
{
    const size_t size = index_size(m->pointer_type);
    const void *pointer = arena_to_host(scratch, (const char *)m->pointers + row * size, 1, size);
    return pointer ? index_at(pointer, m->pointer_type == CGSOLVE_INT64, 0) : 0;
}

static bool read_pointer_ends(struct arena *scratch, cgsolve_matrix *m)
{
    struct queue *queue = scratch->queue;
    if (m->own_rows == 0) {
        m->entries = 0;
        return true;
    }
    if (!given(queue, "pointers", m->pointers, 1))
        return false;
    const int64_t first = pointer_at(scratch, m, 0), last = pointer_at(scratch, m, m->own_rows);
    if (first != m->index_base)
        return queue_fail(queue, CGSOLVE_INVALID_MATRIX,
                          "the first pointer is %lld, but indices count from %d", (long long)first,
                          m->index_base);
    if (!in_range(queue, "last pointer", last, first, LONGEST))
        return false;
    if (m->entries > 0 && last - first > m->entries)
        return queue_fail(queue, CGSOLVE_INVALID_MATRIX,
                          "the pointers span %lld entries, but there are only %lld values",
                          (long long)(last - first), (long long)m->entries);
    m->entries = last - first;
    return true;
}

static bool read_entries(struct arena *scratch, struct descriptor *d)
{
    struct queue *queue = scratch->queue;
    cgsolve_matrix *m = &d->matrix;
    if (m->format == CGSOLVE_CSC) {
        d->transposed = true;
        m->format = CGSOLVE_CSR;
        m->columns = m->rows;
        if (m->triangle != CGSOLVE_BOTH)
            m->triangle = m->triangle == CGSOLVE_UPPER ? CGSOLVE_LOWER : CGSOLVE_UPPER;
    }
    const bool sound = in_range(queue, "index_base", m->index_base, 0, 1) &&
                       in_range(queue, "pointer_type", m->pointer_type, 0, CGSOLVE_INT64) &&
                       in_range(queue, "index_type", m->index_type, 0, CGSOLVE_INT64) &&
                       in_range(queue, "entries", m->entries, 0, LONGEST) &&
                       (m->format == CGSOLVE_COO ? given(queue, "rows", m->rows, m->entries)
                                                 : read_pointer_ends(scratch, m));
    d->values = m->entries;
    return sound && given(queue, d->transposed ? "rows" : "columns", m->columns, m->entries);
}

static bool read_arrays(struct arena *scratch, struct descriptor *d)
{
    struct queue *queue = scratch->queue;
    const cgsolve_matrix *m = &d->matrix;
    return in_range(queue, "triangle", m->triangle, 0, CGSOLVE_LOWER) &&
           in_range(queue, "value_type", m->value_type, 0, CGSOLVE_SINGLE) &&
           (m->format <= CGSOLVE_BAND ? read_diagonals(scratch, d) : read_entries(scratch, d)) &&
           given(queue, "values", m->values, d->values);
}

static bool read_size(struct queue *queue, cgsolve_matrix *m, bool is_part)
{
    if (!in_range(queue, "size n", m->n, 1, is_part ? MOST_SHARED_ROWS : CGSOLVE_MAX_ROWS))
        return false;
    if (!is_part && m->own_rows == 0)
        m->own_rows = m->n;
    return in_range(queue, "own_rows", m->own_rows, is_part ? 0 : m->n,
                    m->n < CGSOLVE_MAX_ROWS ? m->n : CGSOLVE_MAX_ROWS);
}

bool read_descriptor(struct arena *scratch, const cgsolve_matrix *matrix, bool is_part,
                     struct descriptor *d)
{
    struct queue *queue = scratch->queue;
    const cgsolve_matrix *m = &d->matrix;
    *d = (struct descriptor){0};
    return queue_ok(queue) &&
           TAKE_STRUCT(queue, cgsolve_matrix, superdiagonals, &d->matrix, matrix) &&
           read_size(queue, &d->matrix, is_part) &&
           in_range(queue, "format", m->format, CGSOLVE_DIAGONALS, CGSOLVE_MATRIX_FREE) &&
           (m->format == CGSOLVE_MATRIX_FREE || read_arrays(scratch, d));
}

int64_t descriptor_bytes(const struct descriptor *d)
{
    const cgsolve_matrix *m = &d->matrix;
    const size_t indices =
        d->diagonals ? 0
                     : d->values * index_size(m->index_type) + m->n * index_size(m->pointer_type);
    return (int64_t)(d->values * size_of(scalar_of(m->value_type)) + indices);
}

struct source source_of(struct arena *staging, const struct descriptor *d)
{
    const cgsolve_matrix *m = &d->matrix;
    const enum scalar type = scalar_of(m->value_type);
    struct source source = {
        .n = (int)m->n,
        .width = (int)m->n,
        .upper = m->triangle != CGSOLVE_LOWER,
        .lower = m->triangle != CGSOLVE_UPPER,
        .values = array_of(arena_to_device(staging, m->values, d->values, size_of(type)), type)};
    if (d->diagonals) {
        source.diagonals = arena_to_device(staging, d->diagonals, d->count, sizeof *d->diagonals);
        source.count = d->count;
        source.width = (int)(m->width < m->n ? m->width : m->n);
        source.stride = m->format == CGSOLVE_BAND ? m->stride : 1;
    } else {
        if (m->format != CGSOLVE_COO)
            source.pointers =
                arena_to_device(staging, m->pointers, m->n + 1, index_size(m->pointer_type));
        source.columns =
            arena_to_device(staging, m->columns, m->entries, index_size(m->index_type));
        source.wide_pointers = m->pointer_type == CGSOLVE_INT64;
        source.wide_columns = m->index_type == CGSOLVE_INT64;
        source.base = m->index_base;
        source.entries = m->entries;
    }
    return source;
}
