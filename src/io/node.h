/* An open group or dataset of an HDF5 file, and the object that it is recognised as. */
#ifndef IO_NODE_H
#define IO_NODE_H

#include "dataset.h"

enum { MAX_LINKS = 200000 }; /* that one search looks at */

struct node {
    hid_t id;
    hsize_t members;         /* of a group */
    bool in_octave_variable; /* `id` is the member `value` of the group at the node's path */
    bool is_declared; /* the file says what the group is, so its arrays can be nothing else */
    struct object object;
    struct dataset parts[PARTS];
};

/* Opens the member `name` of `parent` and fills in all but the arrays of its object. If that has a
 * flaw, the task fails, but the node still tells what it could. Close the node either way. */
bool open_node(struct task *task, hid_t parent, const char *name, struct node *node);
void close_node(struct node *node);

/* Whether the member of that name is one of the arrays of the node's object. */
bool is_part(const struct node *node, const char *name);

/* Reads the arrays. For `trusted_length`, see check_readable. */
bool load_node(struct task *task, struct node *node, int64_t trusted_length);

/* The layouts, for open_node. Each leaves a node that is not of its kind as it was. */
bool recognise_named_arrays(struct task *task, struct node *node);
bool recognise_binsparse(struct task *task, struct node *node);
bool recognise_julia(struct task *task, struct node *node);
bool recognise_band(struct task *task, struct node *node, hid_t parent, const char *name);

/* For the layouts: opens a member as one of the arrays, and checks their lengths together. */
bool open_part(struct task *task, struct node *node, enum part part, const char *name);
bool check_lengths(struct task *task, struct node *node);

#endif
