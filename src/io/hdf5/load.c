/* Reads the arrays of an HDF5 object, by mapping them where that is possible. */
#include <string.h>

#include "io/hdf5/convert.h"
#include "io/hdf5/encoding.h"
#include "io/hdf5/node.h"

static hid_t memory_type(const struct dataset *dataset, enum element element)
{
    /* An unsigned index too large for int64 turns negative, and so stays out of range. */
    return element == INT64 && !dataset->is_signed ? H5T_NATIVE_UINT64 : native_type(element);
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

/* A dataset is read in slabs across one axis, as HDF5 takes 4 kB for each chunk of one read. */
struct slabs {
    int axis;
    int64_t thickness;
};

static struct slabs plan_slabs(const struct dataset *dataset)
{
    enum { CHUNKS_THICK = 64 };
    hsize_t chunk[H5S_MAX_RANK];
    const hid_t creation = H5Dget_create_plist(dataset->id);
    const int rank = H5Pget_chunk(creation, H5S_MAX_RANK, chunk);
    release(creation);
    struct slabs slabs = {0};
    int64_t most = CHUNKS_THICK;
    for (int axis = 0; axis < rank && axis < dataset->shape.rank; axis++) {
        const int64_t chunks = dataset->shape.axes[axis] / (int64_t)chunk[axis];
        if (chunks > most) {
            most = chunks;
            slabs = (struct slabs){axis, CHUNKS_THICK * (int64_t)chunk[axis]};
        }
    }
    return slabs;
}

static bool read_slabs(const struct dataset *dataset, hid_t type, void *values)
{
    const struct slabs slabs = plan_slabs(dataset);
    if (slabs.thickness == 0)
        return H5Dread(dataset->id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
    hsize_t start[H5S_MAX_RANK] = {0}, size[H5S_MAX_RANK];
    const hid_t space = H5Dget_space(dataset->id);
    H5Sget_simple_extent_dims(space, size, NULL);
    bool read = true;
    for (int64_t left = dataset->shape.axes[slabs.axis]; read && left > 0;
         left -= slabs.thickness) {
        size[slabs.axis] = (hsize_t)(left < slabs.thickness ? left : slabs.thickness);
        H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, size, NULL);
        read = H5Dread(dataset->id, type, space, space, H5P_DEFAULT, values) >= 0;
        start[slabs.axis] += size[slabs.axis];
    }
    release(space);
    return read;
}

/* In an outline, the values are with the item, and are moved rather than copied. */
static bool copy_dataset(struct task *task, const struct dataset *dataset, enum element element,
                         struct array *array)
{
    struct item *item = item_of(task, dataset->id);
    if (item) {
        struct object taken;
        if (!take_item(task, item, &taken))
            return false;
        *array = taken.arrays[VALUES];
        return convert_numbers(task, array, native_type(array->element), element);
    }
    return make_array(task, array, element, dataset->length) &&
           (read_slabs(dataset, memory_type(dataset, element), array->data) ||
            refuse_unreadable(task));
}

static bool read_plain(struct task *task, const struct dataset *dataset, enum element element,
                       struct array *array, bool may_map)
{
    return (may_map && !task->outlined && map_dataset(dataset, element, array)) ||
           copy_dataset(task, dataset, element, array);
}

static bool read_indices(struct task *task, const struct dataset *dataset, enum element element,
                         struct array *array)
{
    if (dataset->content == INTEGERS)
        return read_plain(task, dataset, element, array, true);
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

static bool read_values(struct task *task, const struct dataset *dataset, struct object *object,
                        bool may_map)
{
    struct array *array = &object->arrays[VALUES];
    struct encoding encoding;
    if (!find_encoding(task, dataset, &encoding))
        return false;
    const bool single =
        dataset->content == REALS && dataset->element_bytes <= 4 && !is_packed(&encoding);
    const enum element element = single ? FLOAT32 : FLOAT64;
    if (is_plain(&encoding))
        return read_plain(task, dataset, element, array, may_map);
    return copy_dataset(task, dataset, element, array) && decode(task, &encoding, object);
}

static bool fits_int32(const struct dataset *dataset)
{
    return !dataset->id ||
           (dataset->content == INTEGERS && dataset->element_bytes < 4U + dataset->is_signed);
}

static bool check_part(struct task *task, const struct dataset *part, int64_t trusted_length)
{
    return task->outlined
               ? check_item(task, item_of(task, part->id)) && check_readable(task, part, INT64_MAX)
               : check_readable(task, part, trusted_length);
}

bool load_node(struct task *task, struct node *node, int64_t trusted_length, bool may_map)
{
    if (node->item && node->object.storage != BAND && node->object.storage != DENSE)
        return take_item(task, node->item, &node->object);
    const struct dataset *parts = node->parts;
    for (int part = 0; part < PARTS; part++)
        if (parts[part].id && !check_part(task, &parts[part], trusted_length))
            return false;

    const bool int32_indices = fits_int32(&parts[ROWS]) && fits_int32(&parts[COLUMNS]);
    const bool is_int32[PARTS] = {[POINTERS] = fits_int32(&parts[POINTERS]),
                                  [ROWS] = int32_indices,
                                  [COLUMNS] = int32_indices};
    struct object *object = &node->object;
    for (int part = 0; part < VALUES; part++)
        if (parts[part].id && !read_indices(task, &parts[part], is_int32[part] ? INT32 : INT64,
                                            &object->arrays[part]))
            return false;
    return (!parts[VALUES].id || read_values(task, &parts[VALUES], object, may_map)) &&
           complete_object(task, object);
}
