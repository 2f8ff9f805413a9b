/* An open group or dataset of an HDF5 file, and the object that it is recognised as. */
#pragma once

#include "io/hdf5/dataset.h"
#include "io/hdf5/outline.h"

struct node {
    hid_t id;
    hsize_t members;         /* of a group */
    bool in_octave_variable; /* `id` is the member `value` of the group at the node's path */
    bool is_declared;  /* the file says what the group is, so its arrays can be nothing else */
    struct item *item; /* in an outline, what a dataset stands for */
    struct object object;
    struct dataset parts[PARTS];
};

/* Opens the member `name` as one of the arrays of the node's object. */
bool open_part(struct task *task, struct node *node, enum part part, const char *name);

/* Whether the member of that name is one of the arrays of the node's object. */
bool is_part(const struct node *node, const char *name);

/* Refuses arrays that cannot be read. For `trusted_length`, see check_readable. */
bool check_parts(struct task *task, const struct node *node, int64_t trusted_length);

/* These read what has passed that check: all of the arrays, or some values of one. */
bool load_node(struct task *task, struct node *node, bool may_map);
bool load_indices(struct task *task, struct node *node, enum part part, struct runs runs,
                  bool may_map);
bool load_values(struct task *task, struct node *node, struct runs runs, bool may_map);

void close_node(struct node *node);
