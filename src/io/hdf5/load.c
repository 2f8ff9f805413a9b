/* Reads the arrays of an HDF5 object, by mapping them where that is possible. */
#include <string.h>

#include "io/hdf5/box.h"
#include "io/hdf5/convert.h"
#include "io/hdf5/encoding.h"
#include "io/hdf5/node.h"

static hid_t memory_type(const struct dataset *dataset, enum element element)
{
    /* An unsigned index too large for int64 turns negative, and so stays out of range. */
    return element == INT64 && !dataset->is_signed ? H5T_NATIVE_UINT64 : native_type(element);
}

static bool map_dataset(const struct dataset *dataset, struct runs run, enum element element,
                        struct array *array)
{
    const hid_t type = H5Dget_type(dataset->id);
    const hid_t file = H5Iget_file_id(dataset->id); /* a link may have led to another file */
    const haddr_t offset = H5Dget_offset(dataset->id);
    void *descriptor = NULL;
    int64_t start;
    const bool mapped =
        offset != HADDR_UNDEF && H5Dget_storage_size(dataset->id) > 0 &&
        H5Tequal(type, memory_type(dataset, element)) > 0 &&
        H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor) >= 0 &&
        !__builtin_add_overflow(offset, product(run.first, element_bytes(element)), &start) &&
        map_array(array, element, run.length, *(int *)descriptor, start);
    release(file);
    release(type);
    return mapped;
}

/* In an outline, the values are with the item, and are moved rather than copied. */
static bool copy_dataset(struct task *task, const struct dataset *dataset, struct runs runs,
                         enum element element, struct array *array)
{
    struct item *item = item_of(task, dataset->id);
    if (item) {
        struct object taken;
        if (!take_item(task, item, &taken))
            return false;
        *array = taken.arrays[VALUES];
        return convert_numbers(task, array, native_type(array->element), element);
    }
    return make_array(task, array, element, runs.count * runs.length) &&
           (read_runs(dataset, runs, memory_type(dataset, element), array->data) ||
            refuse_unreadable(task));
}

static bool read_plain(struct task *task, const struct dataset *dataset, struct runs runs,
                       enum element element, struct array *array, bool may_map)
{
    return (may_map && runs.count == 1 && !task->outlined &&
            map_dataset(dataset, runs, element, array)) ||
           copy_dataset(task, dataset, runs, element, array);
}

static bool read_real_indices(struct task *task, const struct dataset *dataset, struct runs runs,
                              struct array *array)
{
    if (!copy_dataset(task, dataset, runs, FLOAT64, array))
        return false;
    for (int64_t k = 0; k < array->length; k++) {
        const double number = value_at(array, k);
        if (!is_whole(number))
            return REFUSE(task, "%s[%" PRId64 "] is %g, but an index must be an integer",
                          dataset->name, place_in_array(runs, k), number);
        memcpy((double *)array->data + k, &(int64_t){(int64_t)number}, sizeof(int64_t));
    }
    array->element = INT64;
    return true;
}

static bool fits_int32(const struct dataset *dataset)
{
    return !dataset->id ||
           (dataset->content == INTEGERS && dataset->element_bytes < 4U + dataset->is_signed);
}

/* The solver takes rows and columns of one type. */
static enum element index_element(const struct dataset *parts, enum part part)
{
    if (part == ROWS || part == COLUMNS)
        return fits_int32(&parts[ROWS]) && fits_int32(&parts[COLUMNS]) ? INT32 : INT64;
    return part == POINTERS && fits_int32(&parts[POINTERS]) ? INT32 : INT64;
}

bool load_indices(struct task *task, struct node *node, enum part part, struct runs runs,
                  bool may_map)
{
    const struct dataset *dataset = &node->parts[part];
    struct array *array = &node->object.arrays[part];
    if (!dataset->id)
        return true;
    free_array(array);
    return dataset->content == INTEGERS
               ? read_plain(task, dataset, runs, index_element(node->parts, part), array, may_map)
               : read_real_indices(task, dataset, runs, array);
}

bool load_values(struct task *task, struct node *node, struct runs runs, bool may_map)
{
    const struct dataset *dataset = &node->parts[VALUES];
    struct array *array = &node->object.arrays[VALUES];
    struct encoding encoding;
    if (!dataset->id)
        return true;
    if (!find_encoding(task, dataset, &encoding))
        return false;
    node->object.held = runs;
    const bool single =
        dataset->content == REALS && dataset->element_bytes <= 4 && !is_packed(&encoding);
    const enum element element = single ? FLOAT32 : FLOAT64;
    if (is_plain(&encoding))
        return read_plain(task, dataset, runs, element, array, may_map);
    return copy_dataset(task, dataset, runs, element, array) &&
           decode(task, &encoding, &node->object);
}

/* Another format's reader has made the whole object. */
static bool is_ready_made(const struct node *node)
{
    return node->item && node->object.storage != BAND && node->object.storage != DENSE;
}

static bool check_part(struct task *task, const struct dataset *part, int64_t trusted_length)
{
    return task->outlined
               ? check_item(task, item_of(task, part->id)) && check_readable(task, part, INT64_MAX)
               : check_readable(task, part, trusted_length);
}

bool check_parts(struct task *task, const struct node *node, int64_t trusted_length)
{
    for (int part = 0; part < PARTS && !is_ready_made(node); part++)
        if (node->parts[part].id && !check_part(task, &node->parts[part], trusted_length))
            return false;
    return true;
}

bool load_node(struct task *task, struct node *node, bool may_map)
{
    if (is_ready_made(node))
        return take_item(task, node->item, &node->object);
    for (int part = 0; part < VALUES; part++)
        if (!load_indices(task, node, part, one_run(0, node->parts[part].length), true))
            return false;
    return load_values(task, node, one_run(0, node->parts[VALUES].length), may_map) &&
           complete_object(task, &node->object);
}
