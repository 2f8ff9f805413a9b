#include "io/search/cut.h"

#include "io/layouts/band.h"

/* Diagonals and a band have an axis for the columns of the matrix. */
static int column_axis(const struct object *object)
{
    return object->order == BY_ROWS;
}

bool can_be_cut(const struct query *query, const struct object *object)
{
    if (object->one_value_for_all)
        return false;
    if (query->n)
        return object->storage == DENSE;
    if (object->storage == DIAGONALS || object->storage == BAND)
        return object->shape.axes[column_axis(object)] >= object->rows;
    return (object->storage == CSR || object->storage == CSC) && !object->lists_its_lines &&
           object->block[0] * object->block[1] == 1;
}

static bool load_vectors(struct task *task, struct node *node, const struct query *query)
{
    struct object *object = &node->object;
    const int64_t n = length_of_vectors(query, object);
    object->slab = slab_of(n, query->share);
    return load_values(task, node,
                       runs_of(object->slab, n, object->entries / n, is_interleaved(object, n)),
                       false);
}

static bool load_columns(struct task *task, struct node *node, struct slab columns)
{
    struct object *object = &node->object;
    const int axis = column_axis(object);
    const struct runs runs =
        runs_of(columns, object->shape.axes[axis], object->shape.axes[!axis], axis == 0);
    object->shape.axes[axis] = columns.length;
    return load_values(task, node, runs, true);
}

/* Every rank looks at the same columns, and so comes to the same form. */
static bool find_band_form(struct task *task, struct node *node)
{
    struct node lead = *node;
    const bool found = load_columns(task, &lead, (struct slab){0, telling_columns(&lead.object)}) &&
                       infer_band_form(task, &lead.object);
    free_array(&lead.object.arrays[VALUES]);
    node->object.band = lead.object.band;
    node->object.triangle = lead.object.triangle;
    return found;
}

static bool load_diagonals(struct task *task, struct node *node)
{
    const struct object *object = &node->object;
    if (object->storage == BAND && object->band.superdiagonals == UNKNOWN &&
        !find_band_form(task, node))
        return false;
    return load_indices(task, node, OFFSETS, one_run(0, node->parts[OFFSETS].length), false) &&
           load_columns(task, node, object->slab);
}

/* Makes the slab's pointers start from the base, and gives the entries that they stood for. */
static bool rebase_pointers(struct task *task, struct object *object, struct runs *entries)
{
    struct array *pointers = &object->arrays[POINTERS];
    const int64_t first = index_at(pointers, 0), last = index_at(pointers, object->slab.length);
    if (!check_pointer_order(task, object))
        return false;
    if (first < object->base || last - object->base > object->entries)
        return REFUSE(task, "the pointer at position %" PRId64 " is out of range",
                      object->slab.first + (first < object->base ? 0 : object->slab.length));
    *entries = one_run(first - object->base, last - first);
    for (int64_t p = 0; p < pointers->length; p++)
        set_index(pointers, p, index_at(pointers, p) - entries->first);
    return true;
}

static bool load_compressed(struct task *task, struct node *node)
{
    struct object *object = &node->object;
    const struct runs both_ends = {.length = 1, .count = 2, .stride = object->rows};
    const struct runs own = one_run(object->slab.first, object->slab.length + 1);
    struct runs entries;
    return load_indices(task, node, POINTERS, both_ends, false) && complete_object(task, object) &&
           load_indices(task, node, POINTERS, own, false) &&
           rebase_pointers(task, object, &entries) &&
           load_indices(task, node, object->storage == CSR ? COLUMNS : ROWS, entries, true) &&
           load_values(task, node, entries, true);
}

bool load_slab(struct task *task, struct node *node, const struct query *query)
{
    struct object *object = &node->object;
    if (query->n)
        return load_vectors(task, node, query);
    object->slab = slab_of(object->rows, query->share);
    return is_sparse(object) ? load_compressed(task, node) : load_diagonals(task, node);
}
