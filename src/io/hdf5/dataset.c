#include "io/hdf5/dataset.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

hid_t open_hdf5(const char *file)
{
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_sec2(access);                 /* its handle is a descriptor that can be mapped */
    H5Pset_file_locking(access, true, true);  /* many cluster file systems have no locks */
    H5Pset_elink_file_cache_size(access, 64); /* a linked file keeps its identity while open */
    const hid_t id = H5Fopen(file, H5F_ACC_RDONLY, access);
    release(access);
    return id;
}

hid_t open_related(struct task *task, hid_t owner, const char *file, const char *prefix)
{
    char own[PATH_MAX] = "";
    H5Fget_name(owner, own, sizeof own);
    const char *relative = *file == '/' ? strrchr(file, '/') + 1 : file;
    const char *folders[] = {prefix && *prefix ? prefix : NULL, dirname(own), "."};
    *task->hdf5_cause = 0;
    hid_t id = *file == '/' ? open_hdf5(file) : H5I_INVALID_HID;
    for (int k = 0; k < COUNT_OF(folders) && id < 0 && !is_locked(task); k++) {
        char path[PATH_MAX] = "";
        if (folders[k] && append(path, sizeof path, "%s/%s", folders[k], relative))
            id = open_hdf5(path);
    }
    return id;
}

void release(hid_t id)
{
    if (id > 0)
        H5Idec_ref(id);
}

bool has_attribute(hid_t owner, const char *name)
{
    return H5Aexists(owner, name) > 0;
}

bool is_broken_link(hid_t group, const char *name)
{
    H5L_info_t link;
    return H5Lget_info(group, name, &link, H5P_DEFAULT) >= 0 && link.type != H5L_TYPE_HARD &&
           H5Oexists_by_name(group, name, H5P_DEFAULT) <= 0;
}

bool is_locked_link(struct task *task, hid_t group, const char *name)
{
    H5L_info_t link;
    char value[2 * PATH_MAX];
    const char *file = NULL, *path = NULL;
    if (H5Lget_info(group, name, &link, H5P_DEFAULT) < 0 || link.type != H5L_TYPE_EXTERNAL ||
        link.u.val_size > sizeof value ||
        H5Lget_val(group, name, value, sizeof value, H5P_DEFAULT) < 0 ||
        H5Lunpack_elink_val(value, link.u.val_size, NULL, &file, &path) < 0)
        return false;
    const hid_t target = open_related(task, group, file, getenv("HDF5_EXT_PREFIX"));
    release(target);
    return target < 0 && is_locked(task);
}

bool is_axis(struct task *task, hid_t id)
{
    return is_among(find_word(task, id, NAMES("CLASS")).text, NAMES("DIMENSION_SCALE"));
}

bool is_octave_variable(hid_t id)
{
    return H5Iget_type(id) == H5I_GROUP && has_attribute(id, "OCTAVE_NEW_FORMAT");
}

hid_t open_member(hid_t group, const char *name)
{
    const hid_t member = H5Oopen(group, name, H5P_DEFAULT);
    if (member < 0 || !is_octave_variable(member))
        return member;
    const hid_t content = H5Oopen(member, "value", H5P_DEFAULT);
    release(member);
    return content;
}

static bool is_complex_pair(hid_t type)
{
    return H5Tget_nmembers(type) == 2 && H5Tget_member_class(type, 0) == H5T_FLOAT &&
           H5Tget_member_class(type, 1) == H5T_FLOAT;
}

static enum content content_of(hid_t type)
{
    switch (H5Tget_class(type)) {
    case H5T_STRING:
        return TEXT;
    case H5T_ENUM:
        return FLAGS;
    case H5T_INTEGER:
        return INTEGERS;
    case H5T_FLOAT:
        return REALS;
    case H5T_COMPOUND:
        return is_complex_pair(type) ? COMPLEX : OTHER;
    default:
        return OTHER;
    }
}

static struct shape shape_of(hid_t space)
{
    hsize_t axes[H5S_MAX_RANK];
    struct shape shape = {.rank = H5Sget_simple_extent_dims(space, axes, NULL)};
    if (shape.rank < 0 || H5Sget_simple_extent_type(space) == H5S_NULL)
        return (struct shape){1, {0}};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.axes[axis] = axes[axis] < INT64_MAX ? (int64_t)axes[axis] : INT64_MAX;
    return shape;
}

hid_t space_of(const struct shape *shape)
{
    hsize_t axes[H5S_MAX_RANK];
    for (int axis = 0; axis < shape->rank; axis++)
        axes[axis] = (hsize_t)shape->axes[axis];
    return H5Screate_simple(shape->rank, axes, NULL);
}

static bool is_attribute(hid_t id)
{
    return H5Iget_type(id) == H5I_ATTR;
}

static hid_t type_of(hid_t id)
{
    return is_attribute(id) ? H5Aget_type(id) : H5Dget_type(id);
}

static bool read_whole(hid_t id, hid_t type, void *buffer)
{
    return (is_attribute(id) ? H5Aread(id, type, buffer)
                             : H5Dread(id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer)) >= 0;
}

struct dataset inspect(hid_t id, const char *name)
{
    const hid_t type = type_of(id);
    const hid_t space = is_attribute(id) ? H5Aget_space(id) : H5Dget_space(id);
    struct dataset dataset = {.id = id,
                              .content = content_of(type),
                              .element_bytes = H5Tget_size(type),
                              .shape = shape_of(space)};
    dataset.is_signed = dataset.content == INTEGERS && H5Tget_sign(type) == H5T_SGN_2;
    dataset.length = shape_length(&dataset.shape);
    append(dataset.name, sizeof dataset.name, "%s", name);
    release(space);
    release(type);
    return dataset;
}

/* The attribute or member of that name, with a length of 0 if there is neither. */
static struct dataset open_metadata(hid_t owner, const char *name)
{
    hid_t id = 0;
    if (has_attribute(owner, name))
        id = H5Aopen(owner, name, H5P_DEFAULT);
    else if (H5Iget_type(owner) == H5I_GROUP && H5Lexists(owner, name, H5P_DEFAULT) > 0)
        id = open_member(owner, name);
    return id > 0 ? inspect(id, name) : (struct dataset){0};
}

int64_t count_metadata(hid_t owner, const char *name)
{
    const struct dataset metadata = open_metadata(owner, name);
    release(metadata.id);
    return metadata.length;
}

bool find_numbers(hid_t owner, const char *const *names, int count, double *numbers)
{
    bool found = false;
    for (; names && *names && !found; names++) {
        const struct dataset metadata = open_metadata(owner, *names);
        found = metadata.length == count && metadata.content >= FLAGS &&
                metadata.content <= REALS && read_whole(metadata.id, H5T_NATIVE_DOUBLE, numbers);
        release(metadata.id);
    }
    return found;
}

static char *read_text(struct task *task, const struct dataset *metadata)
{
    const hid_t type = type_of(metadata->id);
    char *text = NULL, *variable = NULL;
    if (H5Tis_variable_str(type) <= 0) {
        text = allocate(task, metadata->element_bytes + 1);
        if (text && !read_whole(metadata->id, type, text))
            refuse_unreadable(task);
    } else if (read_whole(metadata->id, type, (void *)&variable) && variable) {
        text = copy_text(task, variable);
        H5free_memory(variable);
    }
    release(type);
    return text;
}

char *find_text(struct task *task, hid_t owner, const char *const *names)
{
    char *text = NULL;
    for (; *names && !text; names++) {
        const struct dataset metadata = open_metadata(owner, *names);
        if (metadata.length == 1 && metadata.content == TEXT)
            text = read_text(task, &metadata);
        release(metadata.id);
    }
    return text;
}

struct word find_word(struct task *task, hid_t owner, const char *const *names)
{
    struct word word = {""};
    char *text = find_text(task, owner, names);
    if (text)
        append(word.text, sizeof word.text, "%s", text);
    free(text);
    return word;
}
