/* Vectors in float64, one after another, from any object that holds some. */
#include <stdlib.h>

#include "io/read/read.h"

struct owned_vectors {
    cgsolve_file_vectors public;
    struct object object;
    char *name;
    cgsolve_error warning;
};

static const struct query roles[] = {
    [CGSOLVE_RIGHT_HAND_SIDE] = {.noun = "right-hand side", .names = NAMES("b")},
    [CGSOLVE_GUESS] = {.noun = "starting guess", .names = NAMES("x0", "x")},
    [CGSOLVE_REFERENCE] = {.noun = "reference solution", .names = NAMES("x_ref", "x")},
    [CGSOLVE_COORDINATES] = {.noun = "array of coordinates", .names = NAMES("coordinates")},
};

struct scatter {
    double *values;
    int64_t row_step, column_step;
};

static bool add_entry(void *context, struct cell entry)
{
    const struct scatter *to = context;
    to->values[entry.row * to->row_step + entry.column * to->column_step] += entry.value;
    return true;
}

static bool unpack_sparse(struct task *task, struct object *object, int64_t n)
{
    struct array dense;
    if (!make_array(task, &dense, FLOAT64, product(object->rows, object->columns)))
        return false;
    const bool in_columns = object->rows == n;
    struct scatter to = {dense.data, in_columns ? 1 : n, in_columns ? n : 1};
    const bool unpacked = each_entry(task, object, add_entry, &to);
    free_object(object);
    object->arrays[VALUES] = dense;
    return unpacked;
}

static bool widen(struct task *task, struct array *values)
{
    struct array wide;
    if (!make_array(task, &wide, FLOAT64, values->length))
        return false;
    for (int64_t k = 0; k < wide.length; k++)
        set_value(&wide, k, value_at(values, k));
    replace_array(values, wide);
    return true;
}

static bool unpack_dense(struct task *task, struct object *object, int64_t n, int32_t *interleaved)
{
    struct array *values = &object->arrays[VALUES];
    const bool either = holds_consecutive(object, n) && holds_interleaved(object, n) && n > 1;
    if (object->triangle != CGSOLVE_BOTH)
        return REFUSE(task, "it is a symmetric matrix, not a set of vectors");
    if (either && object->order == ORDER_UNSAID)
        return REFUSE(task,
                      "with %s, it is ambiguous whether the first or the last axis counts "
                      "the vectors; save one vector more or fewer",
                      size_text(object).text);
    *interleaved = is_interleaved(object, n);
    if (*interleaved) {
        struct array consecutive;
        if (!transpose(task, values, object->slab.length, &consecutive))
            return false;
        replace_array(values, consecutive);
    }
    return values->element == FLOAT64 || widen(task, values);
}

static bool unpack(struct task *task, struct owned_vectors *owned, int64_t n)
{
    struct object *object = &owned->object;
    int32_t interleaved = 0;
    if (!object->is_slab)
        object->slab = (struct slab){0, n};
    if (!(is_sparse(object) ? unpack_sparse(task, object, n)
                            : unpack_dense(task, object, n, &interleaved)))
        return false;
    const int64_t count = (object->is_slab ? object->entries : object->arrays[VALUES].length) / n;
    if (!object->is_dataset)
        object->shape = shape_of_vectors(count, n);
    owned->name = name_of_object(task);
    owned->warning = task->warning;
    owned->public = (cgsolve_file_vectors){.n = n,
                                           .count = count,
                                           .values = object->arrays[VALUES].data,
                                           .name = owned->name,
                                           .shape = object->shape.axes,
                                           .rank = object->shape.rank,
                                           .interleaved = interleaved && object->is_dataset,
                                           .warning = owned->warning.message,
                                           .rows = object->slab.length,
                                           .is_slab = object->is_slab};
    return owned->name != NULL;
}

static bool read_role(struct task *task, struct open_file *file, struct share share, int64_t n,
                      cgsolve_role role, const char *matrix_path, struct owned_vectors *owned)
{
    if (!check_share(task, share))
        return false;
    if (n < 1 || n > most_rows(share))
        return FAIL(task, CGSOLVE_INVALID_ARGUMENT,
                    "n is %" PRId64 ", and must be from 1 to %" PRId64, n, most_rows(share));
    if ((unsigned)role >= (unsigned)COUNT_OF(roles))
        return FAIL(task, CGSOLVE_INVALID_ARGUMENT, "%d is not a cgsolve_role", (int)role);
    const struct query query = {
        n, roles[role].noun, roles[role].names, matrix_path, role == CGSOLVE_COORDINATES, share};
    return read_object(task, file, &query, &owned->object) &&
           unpack(task, owned, length_of_vectors(&query, &owned->object));
}

cgsolve_status read_vectors(const char *source, struct open_file *file, struct share share,
                            int64_t n, cgsolve_role role, const char *matrix_path,
                            cgsolve_file_vectors **vectors, cgsolve_error *error)
{
    struct task task;
    begin_task(&task, source);
    *vectors = NULL;
    struct owned_vectors *owned = allocate(&task, sizeof *owned);
    if (owned && read_role(&task, file, share, n, role, matrix_path, owned))
        *vectors = &owned->public;
    else
        cgsolve_file_vectors_free((cgsolve_file_vectors *)owned);
    return end_task(&task, error);
}

cgsolve_status cgsolve_read_vectors_slab(const char *source, int64_t n, cgsolve_role role, int rank,
                                         int ranks, cgsolve_file_vectors **vectors,
                                         cgsolve_error *error)
{
    struct open_file file = {0};
    const cgsolve_status status =
        read_vectors(source, &file, (struct share){rank, ranks}, n, role, NULL, vectors, error);
    close_file(&file);
    return status;
}

cgsolve_status cgsolve_read_vectors(const char *source, int64_t n, cgsolve_role role,
                                    cgsolve_file_vectors **vectors, cgsolve_error *error)
{
    return cgsolve_read_vectors_slab(source, n, role, 0, 1, vectors, error);
}

void cgsolve_file_vectors_free(cgsolve_file_vectors *vectors)
{
    struct owned_vectors *owned = (struct owned_vectors *)vectors;
    if (!owned)
        return;
    free_object(&owned->object);
    free(owned->name);
    free(owned);
}
