/* Checking the indices of COO, or of CSR that is not canonical, and sorting their entries. */
#include "solver/matrix/csr_builder.h"

struct unsorted {
    const struct descriptor *descriptor;
    const void *pointers, *rows, *columns, *values; /* on the host */
};

/* An index, counted from 0, or -1 after saying that it is out of range. */
static int checked_index(struct queue *queue, const cgsolve_matrix *m, const void *indices,
                         int64_t at, const char *kind)
{
    const int64_t index = index_at(indices, m->index_type == CGSOLVE_INT64, at);
    if (m->index_base <= index && index < m->n + m->index_base)
        return (int)(index - m->index_base);
    queue_fail(queue, CGSOLVE_INVALID_MATRIX,
               "entry %lld has the %s index %lld, outside the range %d to %lld", (long long)at,
               kind, (long long)index, m->index_base, (long long)m->n + m->index_base - 1);
    return -1;
}

static void list_entries(struct queue *queue, const void *context, const struct csr *rows)
{
    const struct unsorted *u = context;
    const cgsolve_matrix *m = &u->descriptor->matrix;
    int i = 0;
    for (int64_t at = 0; at < m->entries; at++) {
        if (u->rows)
            i = checked_index(queue, m, u->rows, at, "row");
        else
            while (index_at(u->pointers, m->pointer_type, i + 1) - m->index_base <= at)
                i++;
        const int j =
            checked_index(queue, m, u->columns, at, u->descriptor->transposed ? "row" : "column");
        if (!queue_ok(queue))
            return;
        add_entry(rows, i, j, get(array_of(u->values, scalar_of(m->value_type)), at));
    }
}

static void check_pointers(struct queue *queue, const cgsolve_matrix *m, const void *pointers)
{
    for (int i = 0; i < m->n && queue_ok(queue); i++) {
        const int64_t here = index_at(pointers, m->pointer_type, i);
        const int64_t next = index_at(pointers, m->pointer_type, i + 1);
        if (next < here)
            queue_fail(queue, CGSOLVE_INVALID_MATRIX,
                       "the pointers decrease, from %lld to %lld, at position %d", (long long)here,
                       (long long)next, i + 1);
    }
}

void canonicalise(struct arena *scratch, struct descriptor *d)
{
    cgsolve_matrix *m = &d->matrix;
    struct unsorted unsorted = {
        d, .columns = arena_to_host(scratch, m->columns, m->entries, index_size(m->index_type)),
        .values = arena_to_host(scratch, m->values, m->entries, size_of(scalar_of(m->value_type)))};
    if (m->format == CGSOLVE_COO) {
        unsorted.rows = arena_to_host(scratch, m->rows, m->entries, index_size(m->index_type));
    } else {
        unsorted.pointers =
            arena_to_host(scratch, m->pointers, m->n + 1, index_size(m->pointer_type));
        check_pointers(scratch->queue, m, unsorted.pointers);
    }

    const struct csr rows = build_csr(scratch, (int)m->n, list_entries, &unsorted);
    if (!queue_ok(scratch->queue))
        return;
    const bool transposed = d->transposed;
    *d = describe_csr(rows, (int)m->n, m->triangle);
    d->transposed = transposed;
}
