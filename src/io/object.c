#include "io/object.h"

struct object new_object(enum storage storage, const char *layout)
{
    return (struct object){
        .storage = storage, .layout = layout, .rows = UNKNOWN, .columns = UNKNOWN, .block = {1, 1}};
}

void free_object(struct object *object)
{
    for (int part = 0; part < PARTS; part++)
        free_array(&object->arrays[part]);
}

int64_t shape_length(const struct shape *shape)
{
    int64_t length = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        length = product(length, shape->axes[axis]);
    return length;
}

struct shape shape_of_vectors(int64_t count, int64_t n)
{
    return count == 1 ? (struct shape){1, {n}} : (struct shape){2, {count, n}};
}

void set_dense(struct object *object, struct shape shape, enum order order)
{
    object->storage = DENSE;
    object->shape = shape;
    object->order = order;
    object->entries = shape_length(&shape);
    object->rows = shape.rank == 2 ? shape.axes[order == BY_COLUMNS] : object->entries;
    object->columns = shape.rank == 2 ? shape.axes[order != BY_COLUMNS] : 1;
}

struct size_text size_text(const struct object *object)
{
    struct size_text size = {""};
    char *text = size.text;
    if (object->storage == DENSE && object->is_dataset) {
        append(text, sizeof size, "shape (");
        for (int axis = 0; axis < object->shape.rank; axis++)
            append(text, sizeof size, "%s%" PRId64, axis ? ", " : "", object->shape.axes[axis]);
        append(text, sizeof size, ")");
    } else if (object->rows != UNKNOWN && object->columns != UNKNOWN) {
        append(text, sizeof size, "%" PRId64 " by %" PRId64, object->rows, object->columns);
    } else {
        append(text, sizeof size, "%s", object->layout);
    }
    return size;
}

/* The first pointer is the base, and the last one counts the entries. */
static bool complete_compressed(struct task *task, struct object *object)
{
    const struct array *pointers = &object->arrays[POINTERS];
    const int64_t first = index_at(pointers, 0), last = index_at(pointers, pointers->length - 1);
    if (object->base == UNKNOWN)
        object->base = first == 1;
    if (first != object->base)
        return REFUSE(task, "the first pointer, %" PRId64 ", is out of range", first);
    const int64_t in_block = object->block[0] * object->block[1],
                  blocks = object->entries / in_block;
    if (last < first || last - first > blocks || (last - first < blocks && !object->has_spare_room))
        return REFUSE(task,
                      "the lengths disagree: the pointers run from %" PRId64 " to %" PRId64
                      ", but there are %" PRId64 " values",
                      first, last, blocks);
    object->entries = (last - first) * in_block;
    return true;
}

/* A definite matrix has its first and last diagonal entries, which show its base and size. */
static bool complete_coordinates(struct task *task, struct object *object)
{
    bool has_zero = false, reaches_size = false;
    int64_t most = 0;
    for (int64_t k = 0; k < object->entries; k++) {
        const int64_t row = index_at(&object->arrays[ROWS], k);
        const int64_t column = index_at(&object->arrays[COLUMNS], k);
        if (row < 0 || column < 0)
            return REFUSE(
                task, "the index (%" PRId64 ", %" PRId64 ") of entry %" PRId64 " is out of range",
                row, column, k);
        has_zero |= row == 0 || column == 0;
        reaches_size |= row >= object->rows || column >= object->columns;
        most = row > most ? row : most;
        most = column > most ? column : most;
    }
    object->base = !has_zero;
    if (object->rows == UNKNOWN)
        object->rows = object->columns = most + (has_zero && most < INT64_MAX);
    return has_zero || reaches_size || object->entries == 0 ||
           REFUSE(task, "it is ambiguous whether the indices count from 0 or 1; store the first "
                        "entry, even if it is zero");
}

static bool repeat_value(struct task *task, struct object *object)
{
    struct array *one = &object->arrays[VALUES], all;
    if (!make_array(task, &all, one->element, object->entries))
        return false;
    for (int64_t k = 0; k < all.length; k++)
        set_value(&all, k, value_at(one, 0));
    replace_array(one, all);
    return true;
}

bool complete_object(struct task *task, struct object *object)
{
    if (object->one_value_for_all && !repeat_value(task, object))
        return false;
    if (object->storage == CSR || object->storage == CSC)
        return complete_compressed(task, object);
    if (object->storage == COO && object->base == UNKNOWN)
        return complete_coordinates(task, object);
    return true;
}

bool check_pointer_order(struct task *task, const struct object *object)
{
    const struct array *pointers = &object->arrays[POINTERS];
    for (int64_t p = 1; p < pointers->length; p++)
        if (index_at(pointers, p) < index_at(pointers, p - 1))
            return REFUSE(task, "the pointers decrease at position %" PRId64,
                          object->slab.first + p);
    return true;
}

struct traversal {
    struct task *task;
    const struct object *object;
    entry_visitor *visit;
    void *context;
};

/* Visits value k, given its row and column as the file counts them. */
static bool visit_stored(const struct traversal *t, int64_t row, int64_t column, int64_t k)
{
    const struct object *object = t->object;
    const int64_t base = object->base;
    if (row < base || row - base >= object->rows || column < base ||
        column - base >= object->columns)
        return REFUSE(t->task,
                      "the index (%" PRId64 ", %" PRId64 ") of entry %" PRId64
                      " is out of range for %s, counting from %" PRId64,
                      row, column, place_in_array(object->held, k), size_text(object).text, base);
    const struct cell entry = {row - base, column - base, value_at(&object->arrays[VALUES], k)};
    return t->visit(t->context, entry);
}

/* Likewise for block k. Indices that are out of range stay so. */
static bool visit_block(const struct traversal *t, int64_t row, int64_t column, int64_t k)
{
    const int64_t base = t->object->base, height = t->object->block[0], width = t->object->block[1];
    if (height * width == 1 || column < base || column > t->object->columns)
        return visit_stored(t, row, column, k);
    for (int64_t i = 0; i < height; i++)
        for (int64_t j = 0; j < width; j++)
            if (!visit_stored(t, (row - base) * height + i + base,
                              (column - base) * width + j + base, (k * height + i) * width + j))
                return false;
    return true;
}

static bool each_compressed(const struct traversal *t)
{
    const struct object *object = t->object;
    const bool by_rows = object->storage == CSR;
    const struct array *pointers = &object->arrays[POINTERS];
    const struct array *lines = &object->arrays[by_rows ? ROWS : COLUMNS];
    const struct array *indices = &object->arrays[by_rows ? COLUMNS : ROWS];
    if (!check_pointer_order(t->task, object))
        return false;

    for (int64_t p = 0, k = 0; p + 1 < pointers->length; p++) {
        const int64_t line =
            lines->data ? index_at(lines, p) : object->slab.first + p + object->base;
        for (; k < index_at(pointers, p + 1) - object->base; k++) {
            const int64_t index = index_at(indices, k);
            if (!visit_block(t, by_rows ? line : index, by_rows ? index : line, k))
                return false;
        }
    }
    return true;
}

static bool each_coordinate(const struct traversal *t)
{
    const struct array *rows = &t->object->arrays[ROWS], *columns = &t->object->arrays[COLUMNS];
    for (int64_t k = 0; k < t->object->entries; k++) {
        const int64_t column = columns->data ? index_at(columns, k) : t->object->base;
        if (!visit_stored(t, index_at(rows, k), column, k))
            return false;
    }
    return true;
}

static bool each_nonzero(const struct traversal *t)
{
    const struct object *object = t->object;
    const bool by_rows = object->order != BY_COLUMNS;
    const int64_t length = by_rows ? object->columns : object->rows;
    for (int64_t k = 0; k < object->entries; k++)
        if (value_at(&object->arrays[VALUES], k) != 0) {
            const int64_t line = k / length, index = k % length;
            if (!visit_stored(t, by_rows ? line : index, by_rows ? index : line, k))
                return false;
        }
    return true;
}

bool each_entry(struct task *task, const struct object *object, entry_visitor *visit, void *context)
{
    const struct traversal traversal = {task, object, visit, context};
    if (object->storage == DENSE)
        return each_nonzero(&traversal);
    return object->storage == COO ? each_coordinate(&traversal) : each_compressed(&traversal);
}
