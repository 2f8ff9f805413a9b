/* A model as each kind of matrix descriptor. */
#include <stdlib.h>

#include "systems.h"

static int by_row(const void *a, const void *b)
{
    const struct pair *left = a, *right = b;
    return left->i != right->i ? left->i - right->i : left->j - right->j;
}

static int by_column(const void *a, const void *b)
{
    const struct pair *left = a, *right = b;
    return left->j != right->j ? left->j - right->j : left->i - right->i;
}

static struct pair *entries_of(const struct model *model, cgsolve_matrix *m)
{
    struct pair *entries = scratch(model->n + 2 * (size_t)model->count, sizeof *entries);
    for (int i = 0; i < model->n; i++)
        entries[m->entries++] = (struct pair){i, i, model->diagonal[i]};
    for (const struct pair *pair = model->pairs; pair < model->pairs + model->count; pair++) {
        if (m->triangle != CGSOLVE_LOWER)
            entries[m->entries++] = *pair;
        if (m->triangle != CGSOLVE_UPPER)
            entries[m->entries++] = (struct pair){pair->j, pair->i, pair->value};
    }
    return entries;
}

static void put_index(const void *array, int type, int64_t at, int64_t index)
{
    if (type == CGSOLVE_INT64)
        ((int64_t *)array)[at] = index;
    else
        ((int32_t *)array)[at] = (int32_t)index;
}

static void put_value(const cgsolve_matrix *m, int64_t at, double value)
{
    if (m->value_type == CGSOLVE_SINGLE)
        ((float *)m->values)[at] = (float)value;
    else
        ((double *)m->values)[at] = value;
}

static void list_entries(cgsolve_matrix *m, struct pair *entries)
{
    const bool columns = m->format == CGSOLVE_CSC;
    if (m->format != CGSOLVE_COO)
        qsort(entries, m->entries, sizeof *entries, columns ? by_column : by_row);
    m->values = scratch(m->entries, sizeof(double));
    m->rows = scratch(m->entries, sizeof(int64_t));
    m->columns = scratch(m->entries, sizeof(int64_t));
    m->pointers = scratch(m->n + 1, sizeof(int64_t));
    put_index(m->pointers, m->pointer_type, 0, m->index_base);
    for (int64_t k = 0; k < m->entries; k++) {
        put_value(m, k, entries[k].value);
        put_index(m->rows, m->index_type, k, entries[k].i + m->index_base);
        put_index(m->columns, m->index_type, k, entries[k].j + m->index_base);
        put_index(m->pointers, m->pointer_type, 1 + (columns ? entries[k].j : entries[k].i),
                  k + 1 + m->index_base);
    }
}

/* For each offset from the highest down, 1 more than its place among those stored, or 0. Empty
 * ones are stored too, unless there are many: a periodic grid's would fill the memory. */
static int *place_offsets(cgsolve_matrix *m, const struct pair *entries, int highest, int lowest)
{
    enum { MOST_WITH_EMPTY_ONES = 256 };
    const int span = highest - lowest + 1;
    const bool stores_all = m->format == CGSOLVE_BAND || span <= MOST_WITH_EMPTY_ONES;
    int *places = scratch(span, sizeof *places);
    for (const struct pair *e = entries; e < entries + m->entries; e++)
        places[highest + e->i - e->j] = 1;
    m->diagonals = 0;
    for (int k = 0; k < span; k++)
        places[k] = stores_all || places[k] ? (int)++m->diagonals : 0;
    return places;
}

/* With NaN in the cells outside the matrix. */
static void lay_diagonals(cgsolve_matrix *m, const struct pair *entries)
{
    int highest = 0, lowest = 0;
    for (const struct pair *e = entries; e < entries + m->entries; e++) {
        highest = e->j - e->i > highest ? e->j - e->i : highest;
        lowest = e->j - e->i < lowest ? e->j - e->i : lowest;
    }
    m->superdiagonals = highest;
    const int *places = place_offsets(m, entries, highest, lowest);
    const bool band = m->format == CGSOLVE_BAND;
    m->stride = (band ? m->diagonals : m->n) + 3;
    const int64_t down = band ? 1 : m->stride, across = band ? m->stride : 1;

    int64_t *offsets = scratch(m->diagonals, sizeof *offsets);
    m->offsets = offsets;
    m->values = scratch(m->stride * (band ? m->n : m->diagonals), sizeof(double));
    for (int k = 0; k <= highest - lowest; k++)
        if (places[k])
            offsets[places[k] - 1] = highest - k;
    for (int64_t k = 0; k < m->diagonals; k++)
        for (int64_t j = 0; j < m->n; j++)
            if (j - offsets[k] < 0 || j - offsets[k] >= m->n)
                put_value(m, k * down + j * across, NAN);
    for (const struct pair *e = entries; e < entries + m->entries; e++)
        put_value(m, (places[highest + e->i - e->j] - 1) * down + e->j * across, e->value);
}

cgsolve_matrix describe(const struct model *model, cgsolve_matrix form)
{
    form.size = sizeof form;
    form.n = model->n;
    struct pair *entries = entries_of(model, &form);
    if (form.format <= CGSOLVE_BAND)
        lay_diagonals(&form, entries);
    else
        list_entries(&form, entries);
    return form;
}

cgsolve_matrix as_csr(const struct model *model)
{
    return describe(model, (cgsolve_matrix){.format = CGSOLVE_CSR});
}

cgsolve_matrix moved_to_device(cgsolve_matrix m)
{
    if (m.format <= CGSOLVE_BAND) {
        m.values =
            device_copy(m.values, 8 * m.stride * (m.format == CGSOLVE_BAND ? m.n : m.diagonals));
        m.offsets = device_copy(m.offsets, 8 * m.diagonals);
    } else {
        m.values = device_copy(m.values, 8 * m.entries);
        m.rows = device_copy(m.rows, 8 * m.entries);
        m.columns = device_copy(m.columns, 8 * m.entries);
        m.pointers = device_copy(m.pointers, 8 * (m.n + 1));
    }
    return m;
}
