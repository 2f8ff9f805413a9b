/* MAT-files of versions 5 to 7, through matio. Their variables come out as those of -v7.3 do. */
#include <matio.h>
#include <string.h>

#include "io/formats/formats.h"
#include "io/formats/mat_frames.h"
#include "io/hdf5/convert.h"

static cgsolve_error complaint; /* matio's first; its handler takes no context */

static void keep_complaint(int level, char *message)
{
    if (level <= MATIO_LOG_LEVEL_CRITICAL && !*complaint.message)
        append(complaint.message, sizeof complaint.message, "%.200s", message);
}

static bool refuse_variable(struct task *task)
{
    return REFUSE(task, "a variable is damaged or cannot be read (%s); save A and b alone",
                  *complaint.message ? complaint.message : "its sizes disagree");
}

static hid_t type_of(enum matio_types type)
{
    const hid_t types[] = {[MAT_T_INT8] = H5T_NATIVE_INT8,    [MAT_T_UINT8] = H5T_NATIVE_UINT8,
                           [MAT_T_INT16] = H5T_NATIVE_INT16,  [MAT_T_UINT16] = H5T_NATIVE_UINT16,
                           [MAT_T_INT32] = H5T_NATIVE_INT32,  [MAT_T_UINT32] = H5T_NATIVE_UINT32,
                           [MAT_T_INT64] = H5T_NATIVE_INT64,  [MAT_T_UINT64] = H5T_NATIVE_UINT64,
                           [MAT_T_SINGLE] = H5T_NATIVE_FLOAT, [MAT_T_DOUBLE] = H5T_NATIVE_DOUBLE};
    return (int)type < COUNT_OF(types) ? types[type] : 0;
}

/* Takes the memory over from matio, which has it from malloc. */
static bool take_values(struct task *task, void **data, hid_t type, int64_t length,
                        struct array *array)
{
    if (!type || (!*data && length > 0))
        return refuse_variable(task);
    *array = (struct array){*data, length * (int64_t)H5Tget_size(type), .element = BYTES};
    *data = NULL;
    return convert_numbers(task, array, type, element_for(type));
}

static bool take_sparse(struct task *task, matvar_t *variable, struct object *object)
{
    mat_sparse_t *sparse = variable->data;
    struct array *arrays = object->arrays;
    if (!sparse || !sparse->jc || sparse->njc != object->columns + 1)
        return refuse_variable(task);
    object->entries = sparse->ndata < sparse->nir ? sparse->ndata : sparse->nir;
    object->has_spare_room = true;
    arrays[POINTERS] = (struct array){sparse->jc, sparse->njc, .element = INT32};
    arrays[ROWS] = (struct array){sparse->ir, sparse->nir, .element = INT32};
    sparse->jc = sparse->ir = NULL;
    const hid_t type = sparse->ndata ? type_of(variable->data_type) : H5T_NATIVE_DOUBLE;
    return take_values(task, &sparse->data, type, sparse->ndata, &arrays[VALUES]) &&
           convert_numbers(task, &arrays[VALUES], native_type(arrays[VALUES].element), FLOAT64) &&
           complete_object(task, object);
}

static struct object describe(const matvar_t *variable)
{
    struct shape shape = {0};
    for (int axis = variable->dims ? variable->rank : 0; axis-- > 0 && shape.rank < H5S_MAX_RANK;)
        shape.axes[shape.rank++] = (int64_t)variable->dims[axis];
    if (variable->class_type == MAT_C_CHAR)
        return new_object(INCIDENTAL, "text");
    if (variable->isLogical)
        return new_object(NOT_NUMBERS, "a mask or pattern");
    if (variable->class_type < MAT_C_SPARSE || variable->class_type > MAT_C_UINT64 ||
        shape.rank != variable->rank)
        return new_object(NOT_NUMBERS, "a value of another type");
    if (shape.rank < 2 || shape_length(&shape) == 0)
        return new_object(NOT_NUMBERS, "an empty array");

    const bool is_full = variable->class_type != MAT_C_SPARSE;
    struct object object = new_object(CSC, is_full ? "dense" : "MATLAB sparse");
    object.rows = shape.axes[1];
    object.columns = shape.axes[0];
    object.is_dataset = is_full;
    if (is_full)
        set_dense(&object, shape, BY_COLUMNS);
    return object;
}

static bool read_item(struct task *task, mat_t *file, matvar_t *variable, struct item *item)
{
    struct object *object = &item->object;
    const bool is_letter = object->storage == INCIDENTAL && Mat_VarGetSize(variable) <= 2;
    if (object->storage < DENSE && !is_letter)
        return true;
    if (variable->isComplex)
        return REFUSE(task, COMPLEX_VALUES);
    if (object->storage == DENSE && !fits_in_memory(task, product(object->entries, sizeof(double))))
        return false;
    if ((!variable->data && Mat_VarReadDataAll(file, variable) != 0) || *complaint.message)
        return refuse_variable(task);
    if (is_letter) /* such as a band's uplo */
        return append(item->text, sizeof item->text, "%.1s",
                      variable->data && variable->nbytes ? (char *)variable->data : "");
    if (object->storage == CSC)
        return take_sparse(task, variable, object);
    return take_values(task, &variable->data, type_of(variable->data_type), object->entries,
                       &object->arrays[VALUES]);
}

/* A struct is a group. One without a name is MATLAB's own bookkeeping. */
static bool read_variable(struct contents *contents, mat_t *file, matvar_t *variable)
{
    struct task *task = contents->task;
    if (!variable || !variable->name || !*variable->name)
        return true;
    const size_t outer = strlen(task->path);
    if (!append(task->path, sizeof task->path, "/%s", variable->name))
        return refuse_variable(task);
    const unsigned fields = Mat_VarGetNumberOfFields(variable);
    if (fields > 0 && variable->data && variable->nbytes == fields * sizeof(void *)) {
        for (unsigned k = 0; k < fields && task->status == CGSOLVE_OK; k++)
            read_variable(contents, file, ((matvar_t **)variable->data)[k]);
    } else {
        struct item *item = add_item(contents, "", describe(variable));
        if (item && !read_item(task, file, variable, item))
            defer_flaw(contents, contents->count - 1);
    }
    task->path[outer] = 0;
    return task->status == CGSOLVE_OK;
}

bool read_mat_file(struct contents *contents, struct stream *stream)
{
    struct task *task = contents->task;
    if (!stream->is_plain_file)
        return add_item(contents, "", new_object(UNREADABLE, "MAT-file")) &&
               REFUSE(task, "it is a MAT-file, but packed or piped; give the plain file");
    int count = 0;
    if (!check_mat_frames(stream, &count))
        return false;
    Mat_LogInitFunc("cgsolve", keep_complaint);
    mat_t *file = Mat_Open(task->file, MAT_ACC_RDONLY);
    if (!file)
        return REFUSE(task, "the MAT-file's header is damaged");
    for (int k = 0; k < count && task->status == CGSOLVE_OK; k++) {
        *complaint.message = 0;
        matvar_t *variable = Mat_VarReadNextInfo(file);
        if (!variable)
            refuse_variable(task);
        read_variable(contents, file, variable);
        Mat_VarFree(variable);
    }
    Mat_Close(file);
    return task->status == CGSOLVE_OK;
}
