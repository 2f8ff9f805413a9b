/* Reads only one rank's slab of an object in an HDF5 file. */
#pragma once

#include "io/hdf5/node.h"
#include "io/search/query.h"

/* Whether the object's layout tells where a slab lies, without a look at all of it. */
bool can_be_cut(const struct query *query, const struct object *object);

/* In place of load_node. */
bool load_slab(struct task *task, struct node *node, const struct query *query);
