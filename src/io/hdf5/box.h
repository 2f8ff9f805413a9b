/* HDF5 reads and writes a part of a dataset as a box, with a range along each axis. */
#pragma once

#include "io/hdf5/dataset.h"

struct box {
    hsize_t start[H5S_MAX_RANK];
    struct shape shape;
};

/* The largest box that begins a run of `length` values from value `first` on, in the order of the
 * file. A few such boxes, one after another, cover any run. */
struct box leading_box(const struct shape *whole, int64_t first, int64_t length);

/* The dataset's space with the box selected, to be released. */
hid_t select_box(hid_t dataset, const struct box *box);

/* Reads those values of the dataset, as `type`, one after another. */
bool read_runs(const struct dataset *dataset, struct runs runs, hid_t type, void *values);
