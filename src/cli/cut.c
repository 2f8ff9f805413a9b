#include "cut.h"

#include <stdlib.h>
#include <sys/param.h>

#include "messages.h"
#include "ranks.h"

struct slab own_slab(int64_t n)
{
    const int64_t first = cgsolve_slab_start(n, own_rank(), rank_count());
    return (struct slab){first, cgsolve_slab_start(n, own_rank() + 1, rank_count()) - first};
}

/* Zeroed, and not NULL even if it is empty. */
static void *room_for(const struct run *run, int64_t items, size_t width)
{
    return require_memory(run, calloc(MAX(items, 1), width), items * width, "this rank's rows");
}

static void fetch_slab(const void *array, struct slab slab, size_t width, void *to)
{
    if (slab.length > 0)
        fetch_from_rank(0, (const char *)array + slab.first * width, to, slab.length * width);
}

void *copy_from_leader(const struct run *run, const void *array, struct slab slab, size_t width)
{
    void *copy = room_for(run, slab.length, width);
    fetch_slab(array, slab, width, copy);
    return copy;
}

const double *cut_vectors(const struct run *run, const cgsolve_file_vectors *whole)
{
    const struct slab rows = own_slab(whole->n);
    double *values = room_for(run, whole->count * rows.length, sizeof *values);
    for (int64_t v = 0; v < whole->count; v++)
        fetch_slab(whole->values + v * whole->n, rows, sizeof *values, values + v * rows.length);
    return values;
}

static size_t value_width(const cgsolve_matrix *matrix)
{
    return matrix->value_type == CGSOLVE_SINGLE ? sizeof(float) : sizeof(double);
}

static size_t index_width(cgsolve_index_type type)
{
    return type == CGSOLVE_INT32 ? sizeof(int32_t) : sizeof(int64_t);
}

static void cut_entries(const struct run *run, struct slab entries, cgsolve_matrix *matrix)
{
    const size_t width = index_width(matrix->index_type);
    if (matrix->format != CGSOLVE_CSR)
        matrix->rows = copy_from_leader(run, matrix->rows, entries, width);
    if (matrix->format != CGSOLVE_CSC)
        matrix->columns = copy_from_leader(run, matrix->columns, entries, width);
    matrix->values = copy_from_leader(run, matrix->values, entries, value_width(matrix));
    matrix->entries = entries.length;
}

/* Returns the entries that they point at. */
static struct slab cut_pointers(const struct run *run, struct slab lines, cgsolve_matrix *matrix)
{
    void *pointers =
        copy_from_leader(run, matrix->pointers, (struct slab){lines.first, lines.length + 1},
                         index_width(matrix->pointer_type));
    int32_t *narrow = pointers;
    int64_t *wide = pointers;
    const bool is_narrow = matrix->pointer_type == CGSOLVE_INT32;
    const int64_t first = (is_narrow ? narrow[0] : wide[0]) - matrix->index_base;
    const int64_t end =
        (is_narrow ? narrow[lines.length] : wide[lines.length]) - matrix->index_base;
    for (int64_t p = 0; p <= lines.length; p++)
        if (is_narrow)
            narrow[p] -= (int32_t)first;
        else
            wide[p] -= first;
    matrix->pointers = pointers;
    return (struct slab){first, end - first};
}

/* Columns past the file's width are zero. */
static void cut_diagonals(const struct run *run, struct slab columns, cgsolve_matrix *matrix)
{
    const size_t width = value_width(matrix);
    const int64_t stored = matrix->width ? matrix->width : matrix->n;
    char *values = room_for(run, matrix->diagonals * columns.length, width);
    for (int64_t k = 0; k < matrix->diagonals; k++) {
        const struct slab cells = {k * matrix->stride + columns.first,
                                   MIN(columns.length, stored - columns.first)};
        fetch_slab(matrix->values, cells, width, values + k * columns.length * width);
    }
    matrix->values = values;
    matrix->offsets = copy_from_leader(run, matrix->offsets, (struct slab){0, matrix->diagonals},
                                       sizeof *matrix->offsets);
    matrix->width = matrix->stride = columns.length;
}

/* The array may end with the last cell that is in use. */
static void cut_band(const struct run *run, struct slab columns, cgsolve_matrix *matrix)
{
    const int64_t cells = (columns.length - 1) * matrix->stride + matrix->diagonals;
    matrix->values =
        copy_from_leader(run, matrix->values, (struct slab){columns.first * matrix->stride, cells},
                         value_width(matrix));
}

cgsolve_matrix cut_matrix(const struct run *run, const cgsolve_matrix *whole)
{
    const struct slab rows = own_slab(whole->n);
    cgsolve_matrix own = *whole;
    own.size = sizeof own;
    own.own_rows = rows.length;
    if (own.format == CGSOLVE_DIAGONALS)
        cut_diagonals(run, rows, &own);
    else if (own.format == CGSOLVE_BAND)
        cut_band(run, rows, &own);
    else if (own.format == CGSOLVE_COO) /* in the file's order, in which repeated ones are summed */
        cut_entries(run, own_slab(own.entries), &own);
    else
        cut_entries(run, cut_pointers(run, rows, &own), &own);
    return own;
}
