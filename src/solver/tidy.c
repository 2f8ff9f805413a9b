/* Checking the indices of COO and untidy CSR, and sorting their entries. */
#include "kernels/source_entries.h"
#include "solver/descriptor.h"
#include "solver/rows.h"

struct untidy {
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
    fail(queue, CGSOLVE_INVALID_MATRIX,
         "entry %lld has the %s index %lld, outside the range %d to %lld", (long long)at, kind,
         (long long)index, m->index_base, (long long)m->n + m->index_base - 1);
    return -1;
}

static void list_entries(struct queue *queue, const void *context, struct collector *collector)
{
    const struct untidy *u = context;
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
        if (!ok(queue))
            return;
        add_entry(collector, i, j, value_at(u->values, m->value_type, at));
    }
}

static void check_pointers(struct queue *queue, const cgsolve_matrix *m, const void *pointers)
{
    for (int i = 0; i < m->n && ok(queue); i++) {
        const int64_t here = index_at(pointers, m->pointer_type, i);
        const int64_t next = index_at(pointers, m->pointer_type, i + 1);
        if (next < here)
            fail(queue, CGSOLVE_INVALID_MATRIX,
                 "the pointers decrease, from %lld to %lld, at position %d", (long long)here,
                 (long long)next, i + 1);
    }
}

void tidy(struct arena *scratch, struct descriptor *d)
{
    cgsolve_matrix *m = &d->matrix;
    struct untidy untidy = {
        d, .columns = to_host(scratch, m->columns, m->entries, index_size(m->index_type)),
        .values = to_host(scratch, m->values, m->entries, value_size(m->value_type))};
    if (m->format == CGSOLVE_COO) {
        untidy.rows = to_host(scratch, m->rows, m->entries, index_size(m->index_type));
    } else {
        untidy.pointers = to_host(scratch, m->pointers, m->n + 1, index_size(m->pointer_type));
        check_pointers(scratch->queue, m, untidy.pointers);
    }

    const struct rows rows = collect_rows(scratch, (int)m->n, list_entries, &untidy);
    if (!ok(scratch->queue))
        return;
    const bool transposed = d->transposed;
    *d = describe_rows(rows, (int)m->n, m->triangle);
    d->transposed = transposed;
}
