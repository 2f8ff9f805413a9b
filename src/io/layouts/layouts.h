/* The ways in which programs lay a matrix out in HDF5, one to a source file. Each describes a node
 * of its kind in node->object and opens its arrays, and leaves any other node as it was. False
 * means that the node is of its kind but flawed. */
#pragma once

#include "io/hdf5/node.h"

/* Groups. The second is for a group that has the attribute `binsparse`. */
bool recognise_named_arrays(struct task *task, struct node *node);
bool recognise_binsparse(struct task *task, struct node *node);

/* Datasets. The first describes any dataset. A band is then a kind of dense array, and a Julia
 * struct a kind of dataset that holds no plain numbers. */
void recognise_dense(struct node *node);
bool recognise_band(struct task *task, struct node *node, hid_t parent, const char *name);
bool recognise_julia(struct task *task, struct node *node);
