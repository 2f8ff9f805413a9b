/* From an object to the descriptor that the solver takes, copying nothing where it can. */
#include <stdlib.h>

#include "common/sized_struct.h"
#include "io/layouts/band.h"
#include "io/read/read.h"

struct owned_matrix {
    cgsolve_file_matrix public;
    cgsolve_matrix matrix;
    struct object object;
    bool was_dense;
    char *name;
    cgsolve_error warning;
};

struct triangle_check {
    struct task *task;
    cgsolve_triangle triangle;
};

static bool is_in_triangle(void *context, struct cell entry)
{
    const struct triangle_check *check = context;
    const bool lower = check->triangle == CGSOLVE_LOWER;
    if (entry.value == 0 || (lower ? entry.row >= entry.column : entry.row <= entry.column))
        return true;
    return REFUSE(check->task,
                  "it is declared symmetric with only its %s triangle stored, but entry (%" PRId64
                  ", %" PRId64 ") lies %s the diagonal; if both are stored, declare it general",
                  lower ? "lower" : "upper", entry.row, entry.column, lower ? "above" : "below");
}

static bool count_entry(void *context, struct cell entry)
{
    (void)entry;
    ++*(int64_t *)context;
    return true;
}

static bool append_entry(void *context, struct cell entry)
{
    struct object *list = context;
    ((int32_t *)list->arrays[ROWS].data)[list->entries] = (int32_t)entry.row;
    ((int32_t *)list->arrays[COLUMNS].data)[list->entries] = (int32_t)entry.column;
    set_value(&list->arrays[VALUES], list->entries++, entry.value);
    return true;
}

static bool convert_to_coordinates(struct task *task, struct object *object)
{
    struct object list = new_object(COO, object->layout);
    list.rows = list.columns = object->rows;
    list.triangle = object->triangle;
    int64_t count = 0;
    const bool converted =
        each_entry(task, object, count_entry, &count) &&
        make_array(task, &list.arrays[ROWS], INT32, count) &&
        make_array(task, &list.arrays[COLUMNS], INT32, count) &&
        make_array(task, &list.arrays[VALUES], object->arrays[VALUES].element, count) &&
        each_entry(task, object, append_entry, &list);
    free_object(object);
    *object = list;
    return converted;
}

static cgsolve_index_type index_type(const struct array *array)
{
    return array->element == INT32 ? CGSOLVE_INT32 : CGSOLVE_INT64;
}

static bool describe_sparse(struct task *task, struct object *object, cgsolve_matrix *matrix)
{
    const struct array *arrays = object->arrays;
    struct triangle_check check = {task, object->triangle};
    if (object->other_triangle_is_empty && !each_entry(task, object, is_in_triangle, &check))
        return false;
    const bool has_both_indices = arrays[ROWS].data && arrays[COLUMNS].data;
    const bool solver_takes_it = is_sparse(object) &&
                                 has_both_indices == (object->storage == COO) &&
                                 object->block[0] * object->block[1] == 1;
    if (!solver_takes_it && !convert_to_coordinates(task, object))
        return false;

    const int32_t formats[] = {[CSR] = CGSOLVE_CSR, [CSC] = CGSOLVE_CSC, [COO] = CGSOLVE_COO};
    matrix->format = formats[object->storage];
    matrix->index_base = (int32_t)object->base;
    matrix->pointer_type = index_type(&arrays[POINTERS]);
    matrix->index_type = index_type(&arrays[object->storage == CSR ? COLUMNS : ROWS]);
    matrix->entries = object->is_slab ? object->held.length : object->entries;
    matrix->pointers = arrays[POINTERS].data;
    matrix->rows = arrays[ROWS].data;
    matrix->columns = arrays[COLUMNS].data;
    matrix->values = arrays[VALUES].data;
    return true;
}

static bool describe_diagonals(struct task *task, struct object *object, cgsolve_matrix *matrix)
{
    struct array *values = &object->arrays[VALUES];
    if (object->order == BY_COLUMNS) {
        struct array by_rows;
        if (!transpose(task, values, object->shape.axes[0], &by_rows))
            return false;
        replace_array(values, by_rows);
    }
    matrix->format = CGSOLVE_DIAGONALS;
    matrix->diagonals = object->arrays[OFFSETS].length;
    matrix->offsets = object->arrays[OFFSETS].data;
    matrix->stride = object->shape.axes[object->order == BY_ROWS];
    matrix->width = matrix->stride < object->rows ? matrix->stride : object->rows;
    matrix->values = values->data;
    return true;
}

/* LAPACK's array is stored by columns. Stored by rows, as from NumPy, it is a list of diagonals. */
static bool describe_band(struct task *task, struct object *object, cgsolve_matrix *matrix)
{
    const struct band *band = &object->band;
    const struct array *values = &object->arrays[VALUES];
    struct array *offsets = &object->arrays[OFFSETS];
    if (!infer_band_form(task, object))
        return false;
    matrix->diagonals = band->diagonals;
    matrix->stride = object->shape.axes[1];
    const int64_t unused = band->first * (object->order == BY_ROWS ? matrix->stride : 1);
    matrix->values = (char *)values->data + (size_t)unused * element_bytes(values->element);
    if (object->order == BY_COLUMNS) {
        matrix->format = CGSOLVE_BAND;
        matrix->superdiagonals = band->superdiagonals;
        return true;
    }
    if (!make_array(task, offsets, INT64, band->diagonals))
        return false;
    for (int64_t k = 0; k < band->diagonals; k++)
        ((int64_t *)offsets->data)[k] = band->superdiagonals - k;
    matrix->format = CGSOLVE_DIAGONALS;
    matrix->offsets = offsets->data;
    return true;
}

static bool describe(struct task *task, struct object *object, cgsolve_matrix *matrix)
{
    const bool single = object->arrays[VALUES].element == FLOAT32;
    /* A caller built against an earlier release may copy this into its own, shorter struct. So
     * `size` covers only the members in use, however much the struct has grown. */
    *matrix = (cgsolve_matrix){.size = FIRST_SIZE(cgsolve_matrix, superdiagonals),
                               .n = object->rows,
                               .value_type = single ? CGSOLVE_SINGLE : CGSOLVE_DOUBLE};
    bool described;
    if (object->storage == BAND)
        described = describe_band(task, object, matrix);
    else if (object->storage == DIAGONALS)
        described = describe_diagonals(task, object, matrix);
    else
        described = describe_sparse(task, object, matrix);
    matrix->triangle = object->triangle;
    if (object->is_slab) {
        matrix->size = FIRST_SIZE(cgsolve_matrix, own_rows);
        matrix->own_rows = object->slab.length;
        matrix->width = is_sparse(object) ? 0 : matrix->own_rows;
    }
    return described;
}

/* Rank 0 will cut a whole matrix at its pointers, before the solver has seen them. */
static bool check_for_cutting(struct task *task, struct share share, const struct object *object)
{
    return share.ranks == 1 || object->is_slab || check_pointer_order(task, object);
}

cgsolve_status read_matrix(const char *source, struct open_file *file, struct share share,
                           cgsolve_file_matrix **matrix, cgsolve_error *error)
{
    const struct query query = {.noun = "matrix", .names = NAMES("A"), .share = share};
    struct task task;
    begin_task(&task, source);
    *matrix = NULL;
    struct owned_matrix *owned = allocate(&task, sizeof *owned);
    if (owned && check_share(&task, share) && read_object(&task, file, &query, &owned->object)) {
        owned->was_dense = owned->object.storage == DENSE;
        if (describe(&task, &owned->object, &owned->matrix) &&
            check_for_cutting(&task, share, &owned->object))
            owned->name = name_of_object(&task);
    }
    if (owned && owned->name && task.status == CGSOLVE_OK) {
        owned->warning = task.warning;
        owned->public = (cgsolve_file_matrix){&owned->matrix, owned->name, owned->object.layout,
                                              owned->warning.message, owned->object.is_slab};
        *matrix = &owned->public;
    } else {
        cgsolve_file_matrix_free((cgsolve_file_matrix *)owned);
    }
    return end_task(&task, error);
}

cgsolve_status cgsolve_read_matrix_slab(const char *source, int rank, int ranks,
                                        cgsolve_file_matrix **matrix, cgsolve_error *error)
{
    struct open_file file = {0};
    const cgsolve_status status =
        read_matrix(source, &file, (struct share){rank, ranks}, matrix, error);
    close_file(&file);
    return status;
}

cgsolve_status cgsolve_read_matrix(const char *source, cgsolve_file_matrix **matrix,
                                   cgsolve_error *error)
{
    return cgsolve_read_matrix_slab(source, 0, 1, matrix, error);
}

bool was_dense(const cgsolve_file_matrix *matrix)
{
    return ((const struct owned_matrix *)matrix)->was_dense;
}

void cgsolve_file_matrix_free(cgsolve_file_matrix *matrix)
{
    struct owned_matrix *owned = (struct owned_matrix *)matrix;
    if (!owned)
        return;
    free_object(&owned->object);
    free(owned->name);
    free(owned);
}
