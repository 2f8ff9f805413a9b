#include "io/hdf5/box.h"

struct box leading_box(const struct shape *whole, int64_t first, int64_t length)
{
    struct box box = {.shape = *whole};
    for (int axis = whole->rank; axis-- > 0; first /= whole->axes[axis]) {
        const int64_t size = whole->axes[axis], start = first % size;
        const int64_t taken = length < size - start ? length : size - start;
        box.start[axis] = (hsize_t)start;
        box.shape.axes[axis] = taken;
        length = taken == size ? length / size : 1; /* only a whole axis may go on in the next */
    }
    return box;
}

static void select_in(hid_t space, const hsize_t *start, const struct shape *shape)
{
    hsize_t size[H5S_MAX_RANK];
    for (int axis = 0; axis < shape->rank; axis++)
        size[axis] = (hsize_t)shape->axes[axis];
    if (shape->rank > 0)
        H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, size, NULL);
}

hid_t select_box(hid_t dataset, const struct box *box)
{
    const hid_t space = H5Dget_space(dataset);
    select_in(space, box->start, &box->shape);
    return space;
}

/* A box is read in layers across one axis, as HDF5 takes 4 kB for each chunk of one read. */
struct layers {
    int axis;
    int64_t thickness;
};

static struct layers plan_layers(const struct dataset *dataset, const struct shape *shape)
{
    enum { CHUNKS_THICK = 64 };
    hsize_t chunk[H5S_MAX_RANK];
    const hid_t creation = H5Dget_create_plist(dataset->id);
    const int rank = H5Pget_chunk(creation, H5S_MAX_RANK, chunk);
    release(creation);
    struct layers layers = {0, shape->axes[0]};
    int64_t most = CHUNKS_THICK;
    for (int axis = 0; axis < rank && axis < shape->rank; axis++) {
        const int64_t chunks = shape->axes[axis] / (int64_t)chunk[axis];
        if (chunks > most) {
            most = chunks;
            layers = (struct layers){axis, CHUNKS_THICK * (int64_t)chunk[axis]};
        }
    }
    return layers;
}

static bool read_box(const struct dataset *dataset, const struct box *box, hid_t type, void *values)
{
    if (box->shape.rank == 0)
        return H5Dread(dataset->id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
    const struct layers layers = plan_layers(dataset, &box->shape);
    const hid_t memory = space_of(&box->shape);
    struct box layer = *box;
    hsize_t in_memory[H5S_MAX_RANK] = {0};
    bool read = true;
    for (int64_t left = box->shape.axes[layers.axis]; read && left > 0; left -= layers.thickness) {
        layer.shape.axes[layers.axis] = left < layers.thickness ? left : layers.thickness;
        const hid_t file = select_box(dataset->id, &layer);
        select_in(memory, in_memory, &layer.shape);
        read = H5Dread(dataset->id, type, memory, file, H5P_DEFAULT, values) >= 0;
        release(file);
        layer.start[layers.axis] += layers.thickness;
        in_memory[layers.axis] += layers.thickness;
    }
    release(memory);
    return read;
}

bool read_runs(const struct dataset *dataset, struct runs runs, hid_t type, void *values)
{
    const struct shape *whole = &dataset->shape;
    /* Columns of a table are one box, so that no chunk is unpacked again for each row. */
    if (whole->rank == 2 && runs.count == whole->axes[0] && runs.stride == whole->axes[1]) {
        const struct box columns = {{0, runs.first}, {2, {runs.count, runs.length}}};
        return runs.length == 0 || read_box(dataset, &columns, type, values);
    }
    for (int64_t done = 0; done < runs.count * runs.length;) {
        const struct box box =
            leading_box(whole, place_in_array(runs, done), runs.length - done % runs.length);
        if (!read_box(dataset, &box, type, (char *)values + done * H5Tget_size(type)))
            return false;
        done += shape_length(&box.shape);
    }
    return true;
}
