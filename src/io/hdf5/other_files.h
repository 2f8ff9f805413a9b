/* A dataset may keep its values in other files. HDF5 gives zeros for those that are not there. */
#pragma once

#include "io/hdf5/dataset.h"

/* Refuses external storage that is missing or short, and a virtual dataset with such a source. */
bool check_other_files(struct task *task, const struct dataset *dataset);
