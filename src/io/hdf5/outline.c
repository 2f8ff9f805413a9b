#include "io/hdf5/outline.h"

#include <string.h>

#include "io/hdf5/convert.h"
#include "io/hdf5/dataset.h"

enum { MOST_METADATA = 2 };

static hid_t type_for(const struct item *item)
{
    if (item->object.storage == DENSE)
        return H5Tcopy(native_type(item->object.arrays[VALUES].element));
    const hid_t text = H5Tcopy(H5T_C_S1);
    H5Tset_size(text, sizeof item->text);
    return text;
}

static bool write_number(hid_t dataset, int number)
{
    const hid_t scalar = H5Screate(H5S_SCALAR);
    const hid_t id = H5Acreate2(dataset, "item", H5T_NATIVE_INT, scalar, H5P_DEFAULT, H5P_DEFAULT);
    const bool written = H5Awrite(id, H5T_NATIVE_INT, &number) >= 0;
    release(id);
    release(scalar);
    return written;
}

static bool add_dataset(hid_t outline, const struct item *item, int number)
{
    const struct object *object = &item->object;
    const bool is_array = object->storage == DENSE;
    const bool is_unbounded =
        item->flaw && object->entries > INT64_MAX / (2 * (int64_t)sizeof(double));
    const hid_t type = type_for(item), links = H5Pcreate(H5P_LINK_CREATE);
    const hid_t space = space_of(is_array && !is_unbounded ? &object->shape : &(struct shape){0});
    H5Pset_create_intermediate_group(links, true);
    const hid_t id = H5Dcreate2(outline, item->path, type, space, links, H5P_DEFAULT, H5P_DEFAULT);
    const void *values = is_array ? object->arrays[VALUES].data : item->text;
    const bool is_metadata = !is_array || (values && object->entries <= MOST_METADATA);
    const bool added =
        id > 0 && write_number(id, number) &&
        (!is_metadata || H5Dwrite(id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    release(id);
    release(space);
    release(links);
    release(type);
    return added;
}

hid_t make_outline(const struct contents *contents)
{
    enum { GROWTH = 1 << 16 };
    struct task *task = contents->task;
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(access, GROWTH, false);
    /* HDF5 would first open a file of this name, so it is one that no file can have. */
    const hid_t outline = H5Fcreate("/dev/null/outline", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    release(access);
    if (outline < 0)
        record_failure(task, CGSOLVE_NO_MEMORY, "no memory to search it");
    for (int k = 0; k < contents->count && task->status == CGSOLVE_OK && check_room(task); k++)
        if (!add_dataset(outline, contents->items[k], k))
            record_failure(
                task, CGSOLVE_INVALID_FILE,
                "the name %.200s occurs twice, or is no name; save each object once, in a new file",
                contents->items[k]->path);
    return outline;
}

struct item *item_of(const struct task *task, hid_t dataset)
{
    double number = 0;
    if (!task->outlined || H5Iget_type(dataset) != H5I_DATASET ||
        !find_numbers(dataset, NAMES("item"), 1, &number))
        return NULL;
    return task->outlined->items[(int)number];
}
