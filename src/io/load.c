/* Reads the arrays of an HDF5 object, by mapping them where that is possible. */
#include <math.h>
#include <string.h>

#include "node.h"

static hid_t memory_type(const struct dataset *dataset, enum element element)
{
    if (element == FLOAT64 || element == FLOAT32)
        return element == FLOAT64 ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
    if (element == INT32)
        return H5T_NATIVE_INT32;
    /* An unsigned index too large for int64 turns negative, and so stays out of range. */
    return dataset->is_signed ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64;
}

static bool map_dataset(const struct dataset *dataset, enum element element, struct array *array)
{
    const hid_t type = H5Dget_type(dataset->id);
    const hid_t file = H5Iget_file_id(dataset->id); /* a link may have led to another file */
    const haddr_t offset = H5Dget_offset(dataset->id);
    void *descriptor = NULL;
    const bool mapped =
        offset != HADDR_UNDEF && H5Dget_storage_size(dataset->id) > 0 &&
        H5Tequal(type, memory_type(dataset, element)) > 0 &&
        H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor) >= 0 &&
        map_array(array, element, dataset->length, *(int *)descriptor, (int64_t)offset);
    release(file);
    release(type);
    return mapped;
}

static bool copy_dataset(struct task *task, const struct dataset *dataset, enum element element,
                         struct array *array)
{
    return make_array(task, array, element, dataset->length) &&
           (H5Dread(dataset->id, memory_type(dataset, element), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                    array->data) >= 0 ||
            refuse_unreadable(task));
}

static bool read_indices(struct task *task, const struct dataset *dataset, enum element element,
                         struct array *array)
{
    if (dataset->content == INTEGERS)
        return map_dataset(dataset, element, array) || copy_dataset(task, dataset, element, array);
    if (!copy_dataset(task, dataset, FLOAT64, array))
        return false;
    for (int64_t k = 0; k < array->length; k++) {
        const double number = value_at(array, k);
        if (!is_whole(number))
            return REFUSE(task, "%s[%" PRId64 "] is %g, but an index must be an integer",
                          dataset->name, k, number);
        memcpy((double *)array->data + k, &(int64_t){(int64_t)number}, sizeof(int64_t));
    }
    array->element = INT64;
    return true;
}

/* The value by which netCDF marks what was never written, or NaN for other datasets. */
static double missing_value(const struct dataset *dataset)
{
    double fill = NAN;
    if (find_numbers(dataset->id, NAMES("_FillValue", "missing_value"), 1, &fill) ||
        !has_attribute(dataset->id, "DIMENSION_LIST"))
        return fill;
    if (dataset->content == REALS)
        return 0x1.ep122;
    if (dataset->element_bytes == 2)
        return -INT16_MAX;
    return -INT32_MAX;
}

static bool check_none_missing(struct task *task, const struct dataset *dataset,
                               const struct array *array)
{
    const double fill = missing_value(dataset);
    for (int64_t k = 0; !isnan(fill) && k < array->length; k++)
        if (value_at(array, k) == fill)
            return REFUSE(task, "value %" PRId64 " is missing: it is the fill value, %g", k, fill);
    return true;
}

static bool read_values(struct task *task, const struct dataset *dataset, struct object *object)
{
    struct array *array = &object->arrays[VALUES];
    double scale = 1, shift = 0; /* netCDF's packing */
    find_numbers(dataset->id, NAMES("scale_factor"), 1, &scale);
    find_numbers(dataset->id, NAMES("add_offset"), 1, &shift);
    const bool packed = scale != 1 || shift != 0;
    const bool single = dataset->content == REALS && dataset->element_bytes <= 4 && !packed;
    const enum element element = single ? FLOAT32 : FLOAT64;
    const bool mapped = !packed && map_dataset(dataset, element, array);
    if (!mapped && !copy_dataset(task, dataset, element, array))
        return false;
    const bool has_unused_cells = object->storage == BAND || object->storage == DIAGONALS;
    if (!has_unused_cells && !check_none_missing(task, dataset, array))
        return false;
    for (int64_t k = 0; packed && k < array->length; k++)
        set_value(array, k, value_at(array, k) * scale + shift);
    return true;
}

static bool fits_int32(const struct dataset *dataset)
{
    return !dataset->id ||
           (dataset->content == INTEGERS && dataset->element_bytes < 4U + dataset->is_signed);
}

bool load_node(struct task *task, struct node *node, int64_t trusted_length)
{
    const struct dataset *parts = node->parts;
    for (int part = 0; part < PARTS; part++)
        if (parts[part].id && !check_readable(task, &parts[part], trusted_length))
            return false;

    const bool narrow_indices = fits_int32(&parts[ROWS]) && fits_int32(&parts[COLUMNS]);
    const bool narrow[PARTS] = {[POINTERS] = fits_int32(&parts[POINTERS]),
                                [ROWS] = narrow_indices,
                                [COLUMNS] = narrow_indices};
    struct object *object = &node->object;
    for (int part = 0; part < VALUES; part++)
        if (parts[part].id &&
            !read_indices(task, &parts[part], narrow[part] ? INT32 : INT64, &object->arrays[part]))
            return false;
    return (!parts[VALUES].id || read_values(task, &parts[VALUES], object)) &&
           complete_object(task, object);
}
