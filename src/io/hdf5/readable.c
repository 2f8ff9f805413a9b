/* Whether a dataset's numbers are really there to be read. */
#include <dlfcn.h>

#include "io/hdf5/other_files.h"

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

bool check_readable(struct task *task, const struct dataset *dataset, int64_t trusted_length)
{
    if (dataset->content == COMPLEX)
        return REFUSE(task, COMPLEX_VALUES);
    if (dataset->content < INTEGERS)
        return REFUSE(task, "%s does not hold numbers", dataset->name);
    const hid_t creation = H5Dget_create_plist(dataset->id);
    const bool readable = check_filters(task, dataset, creation) &&
                          check_other_files(task, dataset) &&
                          check_backing(task, dataset, creation, trusted_length);
    release(creation);
    return readable;
}
