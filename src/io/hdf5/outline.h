/* The outline of a file in another format is an HDF5 file in memory, with a dataset for each item.
 * So one search and one set of layouts serve every format. The values stay in the items, and only
 * those few enough to be metadata, such as a shape, are copied in. */
#pragma once

#include "io/formats/contents.h"

/* To be released, even if the task has failed. */
hid_t make_outline(const struct contents *contents);

/* The item that a dataset stands for, or NULL if the task is not searching an outline. */
struct item *item_of(const struct task *task, hid_t dataset);
