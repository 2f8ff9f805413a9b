/* PETSc's binary files: a series of objects, each a class, its sizes and its arrays, big-endian.
 * Integers have 4 or 8 bytes. Nothing says how wide a value is, so that is found from where the
 * next object begins. */
#include <math.h>
#include <string.h>

#include "io/formats/formats.h"
#include "io/hdf5/convert.h"

enum { VEC_CLASS = 1211214, MAT_CLASS = 1211216, IS_CLASS = 1211218, LAST_CLASS = 1211230 };
enum { DENSE_MAT = -1 }; /* in place of the count of entries */

struct petsc {
    struct contents *contents;
    struct stream *stream;
    size_t integer_bytes;
    size_t value_bytes; /* 0 until an array has shown it */
    int matrices, vectors;
};

static int64_t integer_in_view(const struct petsc *file)
{
    const char *bytes = file->stream->next;
    uint64_t integer = (uint8_t)*bytes > INT8_MAX ? UINT64_MAX : 0;
    for (size_t k = 0; k < file->integer_bytes; k++)
        integer = integer << CHAR_BIT | (uint8_t)bytes[k];
    return (int64_t)integer;
}

static bool read_integer(const struct petsc *file, int64_t least, int64_t *integer)
{
    if (!has_bytes(file->stream, file->integer_bytes))
        return REFUSE(file->stream->task, TRUNCATED);
    *integer = integer_in_view(file);
    file->stream->next += file->integer_bytes;
    return *integer >= least ||
           REFUSE(file->stream->task, "the file is damaged: it has a size of %" PRId64, *integer);
}

static bool read_integers(const struct petsc *file, int64_t length, struct array *array)
{
    const hid_t type = file->integer_bytes == 4 ? H5T_STD_I32BE : H5T_STD_I64BE;
    return read_numbers(file->stream, type, length, array);
}

static bool is_between_objects(const struct petsc *file)
{
    if (!has_bytes(file->stream, file->integer_bytes))
        return in_view(file->stream) == 0;
    return integer_in_view(file) >= VEC_CLASS && integer_in_view(file) <= LAST_CLASS;
}

/* Doubles cut at half their length also look like floats. Every other one is then a mantissa's end,
 * and of any size at all. */
static bool check_singles(const struct petsc *file, const struct array *values)
{
    for (int64_t k = 1; k < values->length; k += 2) {
        const double size = fabs(value_at(values, k));
        if (size > 0x1p110 ||
            (size < 0x1p-110 && size > 0 && fabs(value_at(values, k - 1)) > 0x1p-10))
            return REFUSE(file->stream->task, TRUNCATED);
    }
    warn_of(file->contents, file->contents->count - 1,
            "its length says single precision, which is also how a file cut short can look");
    return true;
}

static bool read_values(struct petsc *file, int64_t length, struct array *values)
{
    struct stream *stream = file->stream;
    struct task *task = stream->task;
    if (!read_numbers(stream, H5T_NATIVE_FLOAT, length, values))
        return false;
    const bool is_known = file->value_bytes != 0;
    if (!is_known && length > 0)
        file->value_bytes = is_between_objects(file) ? sizeof(float) : sizeof(double);
    if (file->value_bytes == sizeof(float))
        return convert_numbers(task, values, H5T_IEEE_F32BE, FLOAT32) &&
               (is_known || in_view(stream) > 0 || check_singles(file, values));

    if ((length > 0 && !grow_array(task, values, 2 * length)) ||
        !read_bytes(stream, (float *)values->data + length, length * sizeof(float)))
        return false;
    if (!is_between_objects(file))
        return REFUSE(task, "it is damaged, or its values are complex or in quadruple precision");
    return convert_numbers(task, values, H5T_IEEE_F64BE, FLOAT64);
}

/* The file has the length of each row. */
static bool read_pointers(const struct petsc *file, struct object *object)
{
    struct task *task = file->stream->task;
    struct array lengths = {0}, *pointers = &object->arrays[POINTERS];
    bool read = read_integers(file, object->rows, &lengths) &&
                make_array(task, pointers, INT64, object->rows + 1);
    int64_t *starts = pointers->data;
    for (int64_t i = 0; read && i < object->rows; i++)
        read =
            (index_at(&lengths, i) >= 0 &&
             !__builtin_add_overflow(starts[i], index_at(&lengths, i), &starts[i + 1])) ||
            REFUSE(task, "the file is damaged: the length of row %" PRId64 " is out of range", i);
    free_array(&lengths);
    if (!read)
        return false;
    if (object->entries == INT32_MAX) /* the most that 4 bytes can say */
        object->entries = starts[object->rows];
    return complete_object(task, object);
}

static bool read_mat(struct petsc *file, struct object *object)
{
    int64_t rows, columns, entries;
    if (!read_integer(file, 0, &rows) || !read_integer(file, 0, &columns) ||
        !read_integer(file, DENSE_MAT, &entries))
        return false;
    object->storage = CSR;
    object->rows = rows;
    object->columns = columns;
    object->entries = entries;
    if (entries == DENSE_MAT)
        set_dense(object, (struct shape){2, {rows, columns}}, BY_ROWS);
    else if (!read_pointers(file, object) ||
             !read_integers(file, object->entries, &object->arrays[COLUMNS]))
        return false;
    return read_values(file, object->entries, &object->arrays[VALUES]);
}

static bool read_vec(struct petsc *file, struct object *object)
{
    int64_t length;
    if (!read_integer(file, 0, &length))
        return false;
    set_dense(object, shape_of_vectors(1, length), BY_ROWS);
    return read_values(file, length, &object->arrays[VALUES]);
}

static bool skip_index_set(const struct petsc *file)
{
    struct array indices = {0};
    int64_t length;
    const bool read = read_integer(file, 0, &length) && read_integers(file, length, &indices);
    free_array(&indices);
    return read;
}

/* By PETSc's habit, a system is A, b and perhaps a guess or the solution. */
static struct item *add_next(struct petsc *file, bool is_mat)
{
    const int place = is_mat ? ++file->matrices : ++file->vectors;
    char name[32] = "";
    if (file->matrices > 0 && place <= (is_mat ? 1 : 2))
        append(name, sizeof name, "%s", is_mat ? "A" : place == 1 ? "b" : "x");
    else
        append(name, sizeof name, "%s%d", is_mat ? "Mat" : "Vec", place);
    return add_item(file->contents, name, new_object(UNREADABLE, "PETSc"));
}

static bool read_next(struct petsc *file)
{
    int64_t class;
    if (!read_integer(file, INT64_MIN, &class))
        return false;
    if (class == IS_CLASS)
        return skip_index_set(file);
    if (class != MAT_CLASS && class != VEC_CLASS)
        return REFUSE(file->stream->task,
                      "it is damaged, or holds a PETSc object other than a Mat, "
                      "a Vec or an IS; write the system to a file of its own");
    struct item *item = add_next(file, class == MAT_CLASS);
    return item && (class == MAT_CLASS ? read_mat : read_vec)(file, &item->object);
}

bool read_petsc(struct contents *contents, struct stream *stream)
{
    struct petsc file = {contents, stream, .integer_bytes = stream->next[1] ? 4 : 8};
    while (has_bytes(stream, 1))
        if (!read_next(&file))
            return false;
    return !stream->is_broken;
}
