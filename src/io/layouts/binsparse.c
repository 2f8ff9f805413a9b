#include "io/layouts/binsparse.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "io/layouts/layouts.h"
#include "io/layouts/lengths.h"

struct format {
    const char *const *names;
    size_t rank;
    enum storage storage;
    enum order order;
    const char *pointers, *rows, *columns;
};

static const struct format formats[] = {
    {NAMES("DVEC"), 1, DENSE, BY_ROWS, NULL, NULL, NULL},
    {NAMES("DMAT", "DMATR"), 2, DENSE, BY_ROWS, NULL, NULL, NULL},
    {NAMES("DMATC"), 2, DENSE, BY_COLUMNS, NULL, NULL, NULL},
    {NAMES("CVEC"), 1, COO, BY_ROWS, NULL, "indices_0", NULL},
    {NAMES("COO", "COOR"), 2, COO, BY_ROWS, NULL, "indices_0", "indices_1"},
    {NAMES("COOC"), 2, COO, BY_COLUMNS, NULL, "indices_1", "indices_0"},
    {NAMES("CSR"), 2, CSR, BY_ROWS, "pointers_to_1", NULL, "indices_1"},
    {NAMES("CSC"), 2, CSC, BY_COLUMNS, "pointers_to_1", "indices_1", NULL},
    {NAMES("DCSR"), 2, CSR, BY_ROWS, "pointers_to_1", "indices_0", "indices_1"},
    {NAMES("DCSC"), 2, CSC, BY_COLUMNS, "pointers_to_1", "indices_1", "indices_0"},
};

static const char *text_of(const json_t *keys, const char *key)
{
    const char *text = json_string_value(json_object_get(keys, key));
    return text ? text : "";
}

static bool parse_shape(struct task *task, const json_t *shape, const struct format *format,
                        struct object *object)
{
    int64_t size[2] = {1, 1};
    if (json_array_size(shape) != format->rank)
        return REFUSE(task, "the Binsparse shape must have %zu numbers", format->rank);
    for (size_t axis = 0; axis < format->rank; axis++) {
        const json_t *item = json_array_get(shape, axis);
        const double length = json_number_value(item);
        if (!json_is_number(item) || !is_whole(length) || length < 0)
            return REFUSE(task, "the Binsparse shape is not a size");
        size[axis] = (int64_t)length;
    }
    object->rows = size[0];
    object->columns = size[1];
    const bool by_columns = format->order == BY_COLUMNS;
    if (format->storage == DENSE)
        set_dense(object, (struct shape){2, {size[by_columns], size[!by_columns]}}, format->order);
    return true;
}

static bool parse_format(struct task *task, const json_t *keys, struct descriptor *descriptor)
{
    const char *name = text_of(keys, "format");
    for (const struct format *format = formats; format < formats + COUNT_OF(formats); format++)
        if (is_among(name, format->names)) {
            descriptor->object.storage = format->storage;
            descriptor->parts[POINTERS] = format->pointers;
            descriptor->parts[ROWS] = format->rows;
            descriptor->parts[COLUMNS] = format->columns;
            descriptor->parts[VALUES] = "values";
            return parse_shape(task, json_object_get(keys, "shape"), format, &descriptor->object);
        }
    return REFUSE(task, "the Binsparse format \"%.40s\" is not read; save it as CSR or COO",
                  *name ? name : "custom");
}

static bool parse_structure(struct task *task, const char *structure, struct object *object)
{
    if (is_among(structure, NAMES("symmetric_lower", "hermitian_lower")))
        object->triangle = CGSOLVE_LOWER;
    else if (is_among(structure, NAMES("symmetric_upper", "hermitian_upper")))
        object->triangle = CGSOLVE_UPPER;
    else if (!is_among(structure, NAMES("", "general")))
        return REFUSE(task, "the structure \"%.40s\" is not symmetric", structure);
    object->other_triangle_is_empty = object->triangle != CGSOLVE_BOTH && is_sparse(object);
    return true;
}

static bool parse_value_type(struct task *task, const char *type, struct object *object)
{
    if (strstr(type, "complex"))
        return REFUSE(task, COMPLEX_VALUES);
    if (strstr(type, "bint"))
        return REFUSE(task, "it holds a pattern only, with no values");
    object->one_value_for_all = strncmp(type, "iso[", 4) == 0;
    return true;
}

bool parse_descriptor(struct task *task, const char *json, struct descriptor *descriptor)
{
    *descriptor = (struct descriptor){.object = new_object(UNREADABLE, "Binsparse")};
    json_error_t error;
    json_t *root = json_loads(json, JSON_DECODE_INT_AS_REAL, &error);
    if (!root)
        return REFUSE(task, "the Binsparse descriptor is not JSON: %s", error.text);
    const json_t *inner = json_object_get(root, "binsparse");
    const json_t *keys = inner ? inner : root; /* early files have no outer level */
    struct object *object = &descriptor->object;
    descriptor->stored_values = json_number_value(json_object_get(keys, "number_of_stored_values"));
    descriptor->has_fill_value = json_is_true(json_object_get(keys, "fill"));
    const bool parsed =
        parse_format(task, keys, descriptor) &&
        parse_value_type(task, text_of(json_object_get(keys, "data_types"), "values"), object) &&
        parse_structure(task, text_of(keys, "structure"), object);
    json_decref(root);
    return parsed;
}

static bool check_sparse_metadata(struct task *task, const struct descriptor *descriptor,
                                  const struct node *node)
{
    const int64_t entries = node->object.entries;
    if (descriptor->stored_values != 0 && descriptor->stored_values != (double)entries)
        return REFUSE(task, "the lengths disagree: it declares %.0f values, and has %" PRId64,
                      descriptor->stored_values, entries);
    double fill = 0;
    if (descriptor->has_fill_value && !find_numbers(node->id, NAMES("fill_value"), 1, &fill))
        return REFUSE(task, "the dataset fill_value is missing");
    return fill == 0 || REFUSE(task, "the fill value is %g, and must be 0", fill);
}

bool recognise_binsparse(struct task *task, struct node *node)
{
    struct descriptor descriptor;
    char *json = find_text(task, node->id, NAMES("binsparse"));
    const bool parsed = parse_descriptor(task, json ? json : "", &descriptor);
    free(json);
    node->object = descriptor.object;
    node->is_declared = true;
    if (!parsed)
        return false;
    for (int part = 0; part < PARTS; part++)
        if (descriptor.parts[part] && !open_part(task, node, part, descriptor.parts[part]))
            return false;
    return check_lengths(task, node) &&
           (!is_sparse(&node->object) || check_sparse_metadata(task, &descriptor, node));
}
