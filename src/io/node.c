#include "node.h"

#include <string.h>

bool open_part(struct task *task, struct node *node, enum part part, const char *name)
{
    if (H5Lexists(node->id, name, H5P_DEFAULT) <= 0)
        return REFUSE(task, "the dataset %s is missing", name);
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

static bool check_length(struct task *task, const struct dataset *part, int64_t length,
                         const char *reason)
{
    return part->length == length ||
           REFUSE(task,
                  "the lengths disagree: %s has %" PRId64 " values, but %s calls for %" PRId64,
                  part->name, part->length, reason, length);
}

/* SciPy has a row for each diagonal. The same array from Fortran has a column. */
static bool check_diagonals(struct task *task, struct node *node)
{
    struct object *object = &node->object;
    const struct dataset *values = &node->parts[VALUES], *offsets = &node->parts[OFFSETS];
    if (values->shape.rank != 2 && offsets->length != 1)
        return REFUSE(task,
                      "%s must have two axes: a row of values for each of the %" PRId64 " offsets",
                      values->name, offsets->length);
    const struct shape shape =
        values->shape.rank == 2 ? values->shape : (struct shape){2, {1, values->length}};
    if (shape.axes[0] != offsets->length && shape.axes[1] != offsets->length)
        return REFUSE(
            task, "the lengths disagree: %s has %" PRId64 " values, but %s has %" PRId64 " rows",
            offsets->name, offsets->length, values->name, shape.axes[0]);
    object->shape = shape;
    object->order = shape.axes[0] == offsets->length ? BY_ROWS : BY_COLUMNS;
    object->entries = values->length;
    if (object->rows == UNKNOWN)
        object->rows = object->columns = shape.axes[object->order == BY_ROWS];
    return true;
}

static bool check_pointers(struct task *task, struct node *node)
{
    struct object *object = &node->object;
    const bool by_rows = object->storage == CSR;
    const struct dataset *pointers = &node->parts[POINTERS];
    const struct dataset *listed = &node->parts[by_rows ? ROWS : COLUMNS];
    int64_t *lines = by_rows ? &object->rows : &object->columns;
    int64_t *across = by_rows ? &object->columns : &object->rows;
    if (pointers->length == 0)
        return REFUSE(task, "%s has no values", pointers->name);
    if (*lines == UNKNOWN)
        *lines = pointers->length - 1;
    if (*across == UNKNOWN)
        *across = *lines;
    return listed->id ? check_length(task, listed, pointers->length - 1, pointers->name)
                      : check_length(task, pointers, *lines + 1, "the declared shape");
}

bool check_lengths(struct task *task, struct node *node)
{
    struct object *object = &node->object;
    const struct dataset *values = &node->parts[VALUES];
    if (object->storage == DIAGONALS)
        return check_diagonals(task, node);
    if (values->shape.rank == 3 && values->length > values->shape.axes[0])
        return REFUSE(task, "%s holds blocks, as in BSR storage; save A.tocsr()", values->name);

    const struct dataset *indices = &node->parts[object->storage == CSR ? COLUMNS : ROWS];
    const char *reason = is_sparse(object) ? indices->name : "the declared shape";
    if (is_sparse(object))
        object->entries = indices->length;
    if (!(object->one_value_for_all ? check_length(task, values, 1, "iso")
                                    : check_length(task, values, object->entries, reason)))
        return false;
    if (object->storage == CSR || object->storage == CSC)
        return check_pointers(task, node);
    return !node->parts[COLUMNS].id ||
           check_length(task, &node->parts[COLUMNS], object->entries, reason);
}

/* Text and masks are often stored as integers, and only a mark tells them from numbers. */
static bool recognise_look_alike(struct task *task, struct node *node, const char *octave_type)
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

static void recognise_dense(struct node *node)
{
    struct dataset values = inspect(node->id, "the dataset");
    if (values.content < INTEGERS) {
        const char *const nouns[] = {
            [OTHER] = "a value of another type", [TEXT] = "text", [FLAGS] = "a mask or pattern"};
        node->object =
            new_object(values.content == TEXT ? INCIDENTAL : NOT_NUMBERS, nouns[values.content]);
        return;
    }

    /* PETSc keeps the real and imaginary parts along one more axis. */
    double is_complex = 0;
    if (find_numbers(node->id, NAMES("complex"), 1, &is_complex) && is_complex != 0)
        values.content = COMPLEX;
    H5Iinc_ref(node->id);
    node->parts[VALUES] = values;
    const bool by_columns = node->in_octave_variable || has_attribute(node->id, "MATLAB_class");
    node->object = new_object(DENSE, "dense");
    node->object.is_dataset = true;
    set_dense(&node->object, values.shape, by_columns ? BY_COLUMNS : ORDER_UNSAID);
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
    if (node->id < 0 && is_broken_link(parent, name))
        node->object = new_object(INCIDENTAL, "a link to a file or object that is missing");
    else if (node->id < 0)
        refuse_unreadable(task);
    else if (!recognise_look_alike(task, node, octave_type.text))
        recognise(task, node, parent, name);
    return task->status == CGSOLVE_OK;
}

void close_node(struct node *node)
{
    for (int part = 0; part < PARTS; part++)
        release(node->parts[part].id);
    release(node->id);
}
