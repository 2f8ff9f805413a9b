#include "io/layouts/lengths.h"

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
    object->lists_its_lines = listed->id != 0;
    return listed->id ? check_length(task, listed, pointers->length - 1, pointers->name)
                      : check_length(task, pointers, *lines + 1, "the declared shape");
}

/* SciPy's BSR is CSR with a block for each value. */
static bool check_blocks(struct task *task, struct node *node)
{
    struct object *object = &node->object;
    const struct dataset *values = &node->parts[VALUES], *pointers = &node->parts[POINTERS];
    const int64_t *axes = values->shape.axes;
    object->layout = "BSR";
    object->block[0] = axes[1];
    object->block[1] = axes[2];
    object->entries = values->length;
    if (object->rows == UNKNOWN && pointers->length > 0)
        object->rows = product(pointers->length - 1, axes[1]);
    if (object->columns == UNKNOWN)
        object->columns = object->rows;
    if (object->rows % axes[1] != 0 || object->columns % axes[2] != 0)
        return REFUSE(task,
                      "the sizes disagree: blocks of %" PRId64 " by %" PRId64 " do not fill %s",
                      axes[1], axes[2], size_text(object).text);
    return check_length(task, &node->parts[COLUMNS], axes[0], values->name) &&
           check_length(task, pointers, object->rows / axes[1] + 1, "the declared shape");
}

bool check_lengths(struct task *task, struct node *node)
{
    struct object *object = &node->object;
    const struct dataset *values = &node->parts[VALUES];
    if (object->storage == DIAGONALS)
        return check_diagonals(task, node);
    if (values->shape.rank == 3 && values->length > values->shape.axes[0])
        return (object->storage == CSR && !node->parts[ROWS].id && !node->is_declared)
                   ? check_blocks(task, node)
                   : REFUSE(task, "%s holds blocks, which only CSR may, as in BSR", values->name);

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
