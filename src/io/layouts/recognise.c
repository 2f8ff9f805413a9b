#include "io/layouts/recognise.h"

#include <string.h>

#include "io/layouts/layouts.h"

/* Text and masks are often stored as integers, and only a mark tells them from numbers. */
static bool recognise_non_numeric(struct task *task, struct node *node, const char *octave_type)
{
    const hid_t id = node->id;
    const struct word type = find_word(task, id, NAMES("MATLAB_class", "dtype"));
    if (strstr(octave_type, "string") || is_among(type.text, NAMES("char")))
        node->object = new_object(INCIDENTAL, "text");
    else if (is_axis(task, id))
        node->object = new_object(INCIDENTAL, "a coordinate axis");
    else if (strstr(octave_type, "bool") || is_among(type.text, NAMES("logical", "bool")))
        node->object = new_object(NOT_NUMBERS, "a mask or pattern");
    else if (has_attribute(id, "OCTAVE_EMPTY_MATRIX") || has_attribute(id, "MATLAB_empty"))
        node->object = new_object(NOT_NUMBERS, "an empty array");
    else if (has_attribute(id, "MATLAB_object_decode"))
        node->object = new_object(NOT_NUMBERS, "a MATLAB object");
    else
        return false;
    return true;
}

static bool recognise_group(struct task *task, struct node *node)
{
    H5G_info_t info = {0};
    H5Gget_info(node->id, &info);
    node->members = info.nlinks;
    node->object = new_object(CONTAINER, "group");
    if (node->members > MAX_LINKS) /* the search will refuse it, so spare the wait */
        return true;
    return has_attribute(node->id, "binsparse") ? recognise_binsparse(task, node)
                                                : recognise_named_arrays(task, node);
}

static bool recognise(struct task *task, struct node *node, hid_t parent, const char *name)
{
    switch (H5Iget_type(node->id)) {
    case H5I_GROUP:
        return recognise_group(task, node);
    case H5I_DATASET:
        recognise_dense(node);
        node->item = item_of(task, node->id);
        if (node->item) {
            node->object = node->item->object;
            memset(node->object.arrays, 0, sizeof node->object.arrays);
        }
        return node->object.storage == DENSE ? recognise_band(task, node, parent, name)
                                             : recognise_julia(task, node);
    default:
        node->object = new_object(INCIDENTAL, "a named type");
        return true;
    }
}

bool open_node(struct task *task, hid_t parent, const char *name, struct node *node)
{
    *node = (struct node){.id = H5Oopen(parent, name, H5P_DEFAULT),
                          .object = new_object(UNREADABLE, "unreadable")};
    struct word octave_type = {""};
    if (node->id > 0 && is_octave_variable(node->id)) {
        octave_type = find_word(task, node->id, NAMES("type"));
        release(node->id);
        node->id = open_member(parent, name);
        node->in_octave_variable = true;
    }
    if (node->id < 0 && is_locked_link(task, parent, name))
        return REFUSE(task, "it is a link to a file that is " LOCKED);
    if (node->id < 0 && is_broken_link(parent, name))
        node->object = new_object(INCIDENTAL, "a link to a file or object that is missing");
    else if (node->id < 0)
        refuse_unreadable(task);
    else if (!recognise_non_numeric(task, node, octave_type.text))
        recognise(task, node, parent, name);
    return task->status == CGSOLVE_OK;
}
