/* Visits everything below one place in an HDF5 file. */
#pragma once

#include "io/hdf5/node.h"

enum { MAX_DEPTH = 100 };

/* The same for all the links that lead to one object, and zeros if that cannot be read. */
struct identity {
    uint64_t file, address;
};

/* An object as the walk reports it. The pointers last only for that call. */
struct found_object {
    const struct object *object;
    const char *path;
    const char *name; /* that it is known by */
    struct identity identity;
    bool is_flawed;
    bool is_start; /* it is where the walk began */
};

typedef void object_visitor(void *context, const struct found_object *found);

/* Starts at task->path. An array or matrix is reported for each link to it, but a group is entered
 * only once, and the arrays that make up a sparse matrix are passed over. */
bool walk(struct task *task, hid_t file, object_visitor *visit, void *context);

/* open_node for the object at task->path. */
bool open_path(struct task *task, hid_t file, struct node *node);
