/* NumPy's .npy: a header such as {'descr': '<f8', 'fortran_order': False, 'shape': (7, 9)}, and
 * then the values. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/formats/formats.h"
#include "io/hdf5/dataset.h"

struct header {
    char byte_order, kind;
    int64_t width;
    bool fortran_order;
    struct shape shape;
};

/* What follows the key and its colon, or "". */
static const char *value_of(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static bool parse_shape(const char *text, struct shape *shape)
{
    if (*text++ != '(')
        return false;
    for (char *end; *text != ')'; text = end + strspn(end, "L, ")) {
        const int64_t length = strtoll(text, &end, 10);
        if (end == text || length < 0 || shape->rank == H5S_MAX_RANK)
            return false;
        shape->axes[shape->rank++] = length;
    }
    return true;
}

static bool parse_header(const char *text, struct header *header)
{
    const char *type = value_of(text, "descr"), *order = value_of(text, "fortran_order");
    if (strlen(type) < 2)
        return false;
    const bool has_fields = *type == '[';
    *header = (struct header){type[0], (char)(has_fields ? 'V' : type[1]),
                              strtoll(type + 2, NULL, 10), .fortran_order = *order == 'T'};
    return has_fields || ((*order == 'T' || *order == 'F') &&
                          parse_shape(value_of(text, "shape"), &header->shape));
}

static bool read_header(struct stream *stream, struct header *header)
{
    enum { VERSION = 6, LENGTH = 8 }; /* where they stand */
    uint8_t start[LENGTH + sizeof(uint32_t)] = {0};
    if (!read_bytes(stream, start, LENGTH) ||
        !read_bytes(stream, start + LENGTH, start[VERSION] == 1 ? 2 : 4))
        return false;
    char text[WINDOW];
    const size_t length = start[LENGTH] | start[LENGTH + 1] << 8;
    if (start[LENGTH + 2] || start[LENGTH + 3])
        return REFUSE(stream->task, "the .npy header is longer than the limit of %d bytes",
                      WINDOW - 1);
    if (!read_bytes(stream, text, length))
        return false;
    text[length] = 0;
    return parse_header(text, header) || REFUSE(stream->task, "the .npy header is damaged");
}

/* To be released; 0 if there is no such type. */
static hid_t number_type(const struct header *header)
{
    const hid_t integers[] = {[1] = H5T_STD_I8LE,
                              [2] = H5T_STD_I16LE,
                              [4] = H5T_STD_I32LE,
                              [8] = H5T_STD_I64LE,
                              [16] = 0};
    const hid_t reals[] = {[2] = H5T_IEEE_F32LE,
                           [4] = H5T_IEEE_F32LE,
                           [8] = H5T_IEEE_F64LE,
                           [16] = sizeof(long double) == 16 ? H5T_NATIVE_LDOUBLE : 0};
    const hid_t *types = header->kind == 'f' ? reals : integers;
    if (header->width < 0 || header->width >= COUNT_OF(reals) || !types[header->width])
        return 0;
    const hid_t type = H5Tcopy(types[header->width]);
    if (header->kind == 'u')
        H5Tset_sign(type, H5T_SGN_NONE);
    if (header->kind == 'f' && header->width == 2) { /* IEEE's binary16 */
        H5Tset_fields(type, 15, 10, 5, 0, 10);
        H5Tset_size(type, 2);
        H5Tset_ebias(type, 15);
    }
    H5Tset_order(type, header->byte_order == '>' ? H5T_ORDER_BE : H5T_ORDER_LE);
    return type;
}

/* So that an array means the same however NumPy happened to hold it. */
static bool make_row_major(struct task *task, const struct shape *shape, struct array *values)
{
    struct array ordered;
    if (!make_array(task, &ordered, values->element, values->length))
        return false;
    const size_t bytes = element_bytes(values->element);
    for (int64_t from = 0; from < values->length; from++) {
        int64_t to = 0, rest = from;
        for (int axis = 0; axis < shape->rank; rest /= shape->axes[axis++])
            to = to * shape->axes[axis] + rest % shape->axes[axis];
        memcpy((char *)ordered.data + to * bytes, (char *)values->data + from * bytes, bytes);
    }
    replace_array(values, ordered);
    return true;
}

static bool read_values(struct stream *stream, const struct header *header, struct object *object)
{
    struct task *task = stream->task;
    struct array *values = &object->arrays[VALUES];
    set_dense(object, header->shape, ORDER_UNSAID);
    object->is_dataset = true;
    if (header->kind == 'c')
        return REFUSE(task, COMPLEX_VALUES);
    const hid_t type = number_type(header);
    if (!type)
        return REFUSE(task, "the .npy header is damaged");
    const bool read = read_numbers(stream, type, object->entries, values);
    release(type);
    if (read && has_bytes(stream, 1))
        return REFUSE(task, "more follows the first array; save several with numpy.savez");
    return read && (!header->fortran_order || make_row_major(task, &header->shape, values));
}

/* Unicode has four bytes to a letter, of which three are zero in the words that matter. */
static void read_word(struct stream *stream, struct item *item)
{
    item->object = new_object(INCIDENTAL, "text");
    for (const char *letter = stream->next; letter < stream->end; letter++)
        if (!append(item->text, sizeof item->text, "%.1s", letter))
            return;
}

bool read_npy(struct contents *contents, struct stream *stream)
{
    struct item *item = add_item(contents, "", new_object(UNREADABLE, "NumPy"));
    struct header header;
    if (!item || !read_header(stream, &header))
        return false;
    if (header.kind && strchr("fiuc", header.kind))
        return read_values(stream, &header, &item->object);
    item->object = new_object(NOT_NUMBERS,
                              header.kind == 'b' ? "a mask or pattern" : "a value of another type");
    if ((header.kind == 'S' || header.kind == 'U') && shape_length(&header.shape) == 1)
        read_word(stream, item);
    return header.kind != 'O' ||
           REFUSE(contents->task,
                  "it is a pickled object, which is never run; save a sparse matrix "
                  "with scipy.sparse.save_npz");
}
