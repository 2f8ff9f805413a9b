/* Tells what an HDF5 group or dataset is, by offering it to the layouts. */
#pragma once

#include "io/hdf5/node.h"

/* Opens the member `name` of `parent` and fills in all but the arrays of its object. If that has a
 * flaw, the task fails, but the node still tells what it could. Close the node either way. */
bool open_node(struct task *task, hid_t parent, const char *name, struct node *node);
