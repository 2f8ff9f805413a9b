#include "io/hdf5/node.h"

#include <string.h>

bool open_part(struct task *task, struct node *node, enum part part, const char *name)
{
    if (H5Lexists(node->id, name, H5P_DEFAULT) <= 0)
        return REFUSE(task, "the dataset %s is missing", name);
    if (is_locked_link(task, node->id, name))
        return REFUSE(task, "%s is a link to a file that is " LOCKED, name);
    if (is_broken_link(node->id, name))
        return REFUSE(task, "%s is a link to a file or object that is missing", name);
    const hid_t id = open_member(node->id, name);
    if (id < 0)
        return refuse_unreadable(task);
    node->parts[part] = inspect(id, name);
    return H5Iget_type(id) == H5I_DATASET || REFUSE(task, "%s is not a dataset", name);
}

bool is_part(const struct node *node, const char *name)
{
    for (int part = 0; part < PARTS; part++)
        if (strcmp(name, node->parts[part].name) == 0)
            return true;
    return false;
}

void close_node(struct node *node)
{
    for (int part = 0; part < PARTS; part++)
        release(node->parts[part].id);
    release(node->id);
}
