#include "io/hdf5/other_files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_NESTED = 16 };

struct inquiry {
    struct task *task;
    const char *name; /* of the dataset that is to be read */
    int depth, sources;
};

static bool check_external(const struct inquiry *inquiry, const struct dataset *dataset,
                           hid_t creation, hid_t access)
{
    char prefix[PATH_MAX] = "";
    H5Pget_efile_prefix(access, prefix, sizeof prefix);
    uint64_t left = (uint64_t)product(dataset->length, (int64_t)dataset->element_bytes);
    for (int k = 0; k < H5Pget_external_count(creation) && left > 0; k++) {
        char file[PATH_MAX] = "", path[PATH_MAX] = "";
        off_t offset = 0;
        hsize_t size = 0;
        H5Pget_external(creation, (unsigned)k, sizeof file - 1, file, &offset, &size);
        const bool has_prefix = *prefix && *file != '/';
        append(path, sizeof path, "%s%s%s", has_prefix ? prefix : "", has_prefix ? "/" : "", file);
        struct stat status;
        if (stat(path, &status) != 0)
            return REFUSE(
                inquiry->task,
                "%s has its values in %.200s, which is missing (%s); HDF5 looks for it in "
                "the working folder, or in HDF5_EXTFILE_PREFIX",
                inquiry->name, path, strerror(errno));
        const uint64_t used = size < left ? size : left;
        if (status.st_size < offset || (uint64_t)(status.st_size - offset) < used)
            return REFUSE(inquiry->task, "%s has its values in %.200s, which is truncated",
                          inquiry->name, path);
        left -= used;
    }
    return true;
}

/* Whether the source reaches as far as mapping k draws on it. One without end takes what there is.
 */
static bool is_large_enough(const struct dataset *source, hid_t creation, size_t k)
{
    hsize_t first[H5S_MAX_RANK], last[H5S_MAX_RANK];
    const hid_t drawn = H5Pget_virtual_srcspace(creation, k),
                filled = H5Pget_virtual_vspace(creation, k);
    const hssize_t needed = H5Sget_select_npoints(filled);
    bool is_enough = source->length >= needed;
    if (needed > 0 && H5Sget_select_type(drawn) == H5S_SEL_HYPERSLABS &&
        H5Sget_simple_extent_ndims(drawn) == source->shape.rank &&
        H5Sget_select_bounds(drawn, first, last) >= 0)
        for (int axis = 0; axis < source->shape.rank; axis++)
            is_enough &= last[axis] < (hsize_t)source->shape.axes[axis];
    release(filled);
    release(drawn);
    return is_enough;
}

/* Turns each %% into %. False if the name has %b, and so is a pattern. */
static bool unescape(char *name)
{
    for (char *mark = name; (mark = strchr(mark, '%')); mark++) {
        if (mark[1] != '%')
            return false;
        memmove(mark, mark + 1, strlen(mark));
    }
    return true;
}

static bool check_dataset(struct inquiry *inquiry, const struct dataset *dataset);

static bool check_source(struct inquiry *inquiry, const struct dataset *dataset, hid_t creation,
                         size_t k, const char *prefix)
{
    struct task *task = inquiry->task;
    char file[PATH_MAX] = "", path[PATH_MAX] = "/";
    H5Pget_virtual_filename(creation, k, file, sizeof file - 1);
    H5Pget_virtual_dsetname(creation, k, path + 1, sizeof path - 2);
    if (!unescape(file) || !unescape(path)) /* a pattern ends where its files do */
        return true;
    *task->hdf5_cause = 0;
    const hid_t owner = strcmp(file, ".") == 0 ? H5Iget_file_id(dataset->id)
                                               : open_related(task, dataset->id, file, prefix);
    const hid_t id = owner > 0 ? H5Dopen2(owner, path, H5P_DEFAULT) : H5I_INVALID_HID;
    const char *fault = is_locked(task)                         ? LOCKED
                        : strstr(task->hdf5_cause, "truncated") ? "truncated"
                                                                : "missing";
    bool is_there = false;
    if (id > 0) {
        const struct dataset source = inspect(id, "");
        fault = "too short";
        is_there = is_large_enough(&source, creation, k) && check_dataset(inquiry, &source);
    }
    release(id);
    release(owner);
    return is_there || REFUSE(task, "%s has its values in %.200s:%.200s, which is %s",
                              inquiry->name, file, path + 1, fault);
}

static bool check_dataset(struct inquiry *inquiry, const struct dataset *dataset)
{
    if (inquiry->depth > MOST_NESTED || inquiry->sources++ > MAX_LINKS)
        return REFUSE(inquiry->task, "%s draws on itself, or on more than %d levels or %d sources",
                      inquiry->name, MOST_NESTED, MAX_LINKS);
    const hid_t creation = H5Dget_create_plist(dataset->id),
                access = H5Dget_access_plist(dataset->id);
    char prefix[PATH_MAX] = "";
    size_t count = 0;
    if (H5Pget_layout(creation) == H5D_VIRTUAL) {
        H5Pget_virtual_count(creation, &count);
        H5Pget_virtual_prefix(access, prefix, sizeof prefix);
    }
    bool is_there = check_external(inquiry, dataset, creation, access);
    inquiry->depth++;
    for (size_t k = 0; k < count && is_there; k++)
        is_there = check_source(inquiry, dataset, creation, k, prefix);
    inquiry->depth--;
    release(access);
    release(creation);
    return is_there;
}

bool check_other_files(struct task *task, const struct dataset *dataset)
{
    return check_dataset(&(struct inquiry){.task = task, .name = dataset->name}, dataset);
}
