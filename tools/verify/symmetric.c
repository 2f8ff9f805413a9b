#include "verify/symmetric.h"

#include <math.h>
#include <stdlib.h>

#include "generate/matrices.h"
#include "generate/require.h"

struct entry {
    int32_t row, column;
    double value;
};

/* With no entries to write to, it only counts. */
struct list {
    const cgsolve_matrix *matrix;
    struct entry *entries;
    int64_t count;
};

/* Lists the k-th stored value as A(i, j) and as A(j, i), so that sums of entries are symmetric. */
static void add(struct list *list, int64_t i, int64_t j, int64_t k)
{
    const cgsolve_matrix *a = list->matrix;
    const bool ignored =
        a->triangle == CGSOLVE_UPPER ? i > j : a->triangle == CGSOLVE_LOWER && i < j;
    if (i < 0 || i >= a->n || j >= a->n || ignored)
        return;
    double value = a->value_type == CGSOLVE_SINGLE ? ((const float *)a->values)[k]
                                                   : ((const double *)a->values)[k];
    if (value == 0)
        return;
    if (a->triangle == CGSOLVE_BOTH || i == j)
        value /= 2;
    if (list->entries) {
        list->entries[list->count] = (struct entry){(int32_t)i, (int32_t)j, value};
        list->entries[list->count + 1] = (struct entry){(int32_t)j, (int32_t)i, value};
    }
    list->count += 2;
}

static void add_diagonals(struct list *list)
{
    const cgsolve_matrix *a = list->matrix;
    const int64_t width = a->width ? a->width : a->n;
    for (int64_t k = 0; k < a->diagonals; k++)
        for (int64_t j = 0; j < width; j++)
            if (a->format == CGSOLVE_DIAGONALS)
                add(list, j - a->offsets[k], j, k * (a->stride ? a->stride : width) + j);
            else
                add(list, j + k - a->superdiagonals, j,
                    k + j * (a->stride ? a->stride : a->diagonals));
}

static int64_t index_at(const cgsolve_matrix *a, const void *array, int32_t type, int64_t k)
{
    return (type == CGSOLVE_INT64 ? ((const int64_t *)array)[k] : ((const int32_t *)array)[k]) -
           a->index_base;
}

static void add_compressed(struct list *list)
{
    const cgsolve_matrix *a = list->matrix;
    for (int64_t line = 0; line < a->n; line++) {
        const int64_t end = index_at(a, a->pointers, a->pointer_type, line + 1);
        for (int64_t k = index_at(a, a->pointers, a->pointer_type, line); k < end; k++)
            if (a->format == CGSOLVE_CSR)
                add(list, line, index_at(a, a->columns, a->index_type, k), k);
            else
                add(list, index_at(a, a->rows, a->index_type, k), line, k);
    }
}

static void add_all(struct list *list)
{
    const cgsolve_matrix *a = list->matrix;
    list->count = 0;
    if (a->format == CGSOLVE_DIAGONALS || a->format == CGSOLVE_BAND)
        add_diagonals(list);
    else if (a->format == CGSOLVE_COO)
        for (int64_t k = 0; k < a->entries; k++)
            add(list, index_at(a, a->rows, a->index_type, k),
                index_at(a, a->columns, a->index_type, k), k);
    else
        add_compressed(list);
}

/* By value last, so that A(i, j) and A(j, i) are summed in the same order. */
static int in_row_order(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    if (a->row != b->row)
        return a->row - b->row;
    if (a->column != b->column)
        return a->column - b->column;
    return (a->value > b->value) - (a->value < b->value);
}

/* Sorts the entries, and sums those in one place. */
static void merge(struct list *list)
{
    struct entry *entries = list->entries;
    qsort(entries, list->count, sizeof *entries, in_row_order);
    int64_t kept = 0;
    for (int64_t k = 0; k < list->count; k++)
        if (kept > 0 && entries[k].row == entries[kept - 1].row &&
            entries[k].column == entries[kept - 1].column)
            entries[kept - 1].value += entries[k].value;
        else
            entries[kept++] = entries[k];
    list->count = kept;
}

cgsolve_matrix symmetric_csr(const cgsolve_matrix *matrix)
{
    struct list list = {.matrix = matrix};
    add_all(&list);
    list.entries = host_array(list.count, sizeof *list.entries);
    add_all(&list);
    merge(&list);
    const int32_t count = require_32_bits(list.count);

    double largest = 0;
    for (int32_t k = 0; k < count; k++)
        largest = fmax(largest, fabs(list.entries[k].value));
    const int exponent = largest > 0 ? ilogb(largest) : 0;

    int32_t *pointers = host_array(matrix->n + 1, sizeof *pointers);
    int32_t *columns = host_array(count, sizeof *columns);
    double *values = host_array(count, sizeof *values);
    int32_t k = pointers[0] = 0;
    for (int64_t i = 0; i < matrix->n; i++) {
        for (; k < count && list.entries[k].row == i; k++) {
            columns[k] = list.entries[k].column;
            values[k] = ldexp(list.entries[k].value, -exponent);
        }
        pointers[i + 1] = k;
    }
    free(list.entries);
    return csr_matrix(matrix->n, pointers, columns, values);
}
