/* Whether a dataset's numbers are really there to be read. */
#include <dlfcn.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "io/hdf5/dataset.h"

enum { LZF = 32000 };

static const struct {
    H5Z_filter_t id;
    const char *name, *packages;
} plugins[] = {
    {LZF, "lzf", "hdf5-plugin-lzf liblzf1"},
    {307, "bzip2", "hdf5-filter-plugin"},
    {32001, "blosc", "hdf5-filter-plugin-blosc-serial"},
    {32004, "lz4", "hdf5-filter-plugin"},
    {32013, "zfp", "hdf5-filter-plugin-zfp-serial"},
};

static bool has_filter(H5Z_filter_t filter)
{
    /* Debian's lzf plugin calls this library without linking to it. */
    if (filter == LZF && !dlopen("liblzf.so.1", RTLD_LAZY | RTLD_GLOBAL))
        return false;
    return H5Zfilter_avail(filter) > 0;
}

static bool check_filters(struct task *task, const struct dataset *dataset, hid_t creation)
{
    for (int k = 0; k < H5Pget_nfilters(creation); k++) {
        char name[32] = "";
        const H5Z_filter_t filter =
            H5Pget_filter2(creation, (unsigned)k, NULL, NULL, NULL, sizeof name, name, NULL);
        if (has_filter(filter))
            continue;
        for (int p = 0; p < COUNT_OF(plugins); p++)
            if (plugins[p].id == filter)
                return REFUSE(task,
                              "%s needs the HDF5 filter %s; apt install %s, or save it with gzip",
                              dataset->name, plugins[p].name, plugins[p].packages);
        return REFUSE(task,
                      "%s needs the HDF5 filter %d (%s); set HDF5_PLUGIN_PATH to its "
                      "plugin's folder, or save it with gzip",
                      dataset->name, filter, name);
    }
    return true;
}

static int64_t values_written(const struct dataset *dataset, hid_t creation)
{
    const H5D_layout_t layout = H5Pget_layout(creation);
    if (layout != H5D_CHUNKED)
        return layout == H5D_VIRTUAL || H5Dget_storage_size(dataset->id) > 0 ? dataset->length : 0;
    hsize_t chunks = 0, chunk[H5S_MAX_RANK];
    const hid_t space = H5Dget_space(dataset->id);
    H5Dget_num_chunks(dataset->id, space, &chunks);
    release(space);
    int64_t values = (int64_t)chunks;
    for (int axis = H5Pget_chunk(creation, H5S_MAX_RANK, chunk); axis-- > 0;)
        values = product(values, (int64_t)chunk[axis]);
    return values;
}

/* What was never written reads as a fill value, so a small file can declare any size. */
static bool check_backing(struct task *task, const struct dataset *dataset, hid_t creation,
                          int64_t trusted_length)
{
    if (dataset->length <= trusted_length)
        return true;
    const int64_t written = values_written(dataset, creation);
    return written >= dataset->length / 100 ||
           REFUSE(task,
                  "%s declares a size of %" PRId64 " values, but only %" PRId64 " were written",
                  dataset->name, dataset->length, written);
}

static bool file_has(const char *file, const char *path)
{
    const hid_t id = open_hdf5(file);
    const bool found = id > 0 && H5Oexists_by_name(id, path, H5P_DEFAULT) > 0;
    release(id);
    return found;
}

/* HDF5 looks for the file beside the virtual dataset's own, and from the working folder. */
static bool is_reachable(hid_t dataset, const char *file, const char *path)
{
    if (strchr(file, '%') || strchr(path, '%') || getenv("HDF5_VDS_PREFIX"))
        return true;
    if (strcmp(file, ".") == 0)
        return H5Oexists_by_name(dataset, path, H5P_DEFAULT) > 0;
    char owner[PATH_MAX] = "", beside[PATH_MAX] = "";
    H5Fget_name(dataset, owner, sizeof owner);
    append(beside, sizeof beside, "%s/%s", dirname(owner),
           *file == '/' ? strrchr(file, '/') + 1 : file);
    return file_has(beside, path) || file_has(file, path);
}

/* A virtual dataset reads as its fill value where a dataset that it draws on is absent. */
static bool check_sources(struct task *task, const struct dataset *dataset, hid_t creation)
{
    size_t count = 0;
    if (H5Pget_layout(creation) == H5D_VIRTUAL)
        H5Pget_virtual_count(creation, &count);
    for (size_t k = 0; k < count; k++) {
        char file[PATH_MAX] = "", path[PATH_MAX] = "/";
        H5Pget_virtual_filename(creation, k, file, sizeof file - 1);
        H5Pget_virtual_dsetname(creation, k, path + 1, sizeof path - 2);
        if (!is_reachable(dataset->id, file, path))
            return REFUSE(task, "%s has its values in %s:%s, which is missing", dataset->name, file,
                          path + 1);
    }
    return true;
}

bool check_readable(struct task *task, const struct dataset *dataset, int64_t trusted_length)
{
    if (dataset->content == COMPLEX)
        return REFUSE(task, "the values are complex; only real systems are solved");
    if (dataset->content < INTEGERS)
        return REFUSE(task, "%s does not hold numbers", dataset->name);
    const hid_t creation = H5Dget_create_plist(dataset->id);
    const bool readable = check_filters(task, dataset, creation) &&
                          check_sources(task, dataset, creation) &&
                          check_backing(task, dataset, creation, trusted_length);
    release(creation);
    return readable;
}
