#include "io/text/matrix_market.h"

#include <string.h>

#include "io/text/lines.h"
#include "io/text/unsupported.h"

struct banner {
    bool is_vector; /* it has no column count and no column indices */
    bool is_array;  /* it has no indices at all */
    bool is_symmetric;
};

static bool find_banner(struct lines *lines)
{
    const char *unsupported = describe_unsupported(lines->next, (size_t)(lines->end - lines->next));
    lines->next += strspn(lines->next, "\xef\xbb\xbf"); /* a byte order mark */
    const size_t marks = strspn(lines->next, "% \t\r\n");
    if (strncasecmp(lines->next + marks, "MatrixMarket", strlen("MatrixMarket")) != 0)
        return REFUSE(lines->task, "%s", unsupported);
    if (strchr(lines->next, '\r') && !strchr(lines->next, '\n'))
        return REFUSE(lines->task, "its lines end with CR alone; save it with LF or CRLF");
    while (next_line(lines))
        if (*next_word(lines))
            return true;
    return false;
}

static bool read_banner(struct lines *lines, struct banner *banner)
{
    if (!find_banner(lines))
        return false;
    const char *kind = next_word(lines), *format = next_word(lines);
    const char *field = next_word(lines), *symmetry = next_word(lines);
    *banner = (struct banner){is_among(kind, NAMES("vector")), is_among(format, NAMES("array")),
                              is_among(symmetry, NAMES("symmetric", "hermitian"))};
    if (is_among(field, NAMES("complex")))
        return REFUSE(lines->task, "the values are complex; only real systems are solved");
    if (is_among(field, NAMES("pattern")))
        return REFUSE(lines->task, "it holds a pattern only, with no values");
    if (is_among(symmetry, NAMES("skew-symmetric")))
        return REFUSE(lines->task, "the matrix is skew-symmetric, and must be symmetric");
    if (!is_among(kind, NAMES("matrix", "vector")) ||
        !is_among(format, NAMES("coordinate", "array")) ||
        !is_among(field, NAMES("real", "double", "integer", "unsigned-integer")) ||
        !is_among(symmetry, NAMES("general", "symmetric", "hermitian")))
        return REFUSE_LINE(lines,
                           "the banner must have four words such as \"%s\", parted by plain blanks",
                           "matrix coordinate real general");
    return true;
}

static bool read_integer(struct lines *lines, const char *noun, int64_t least, int64_t most,
                         int64_t *integer)
{
    double number;
    if (!next_number(lines, &number))
        return false;
    if (!is_whole(number))
        return REFUSE_LINE(lines, "the %s %g is not an integer in range", noun, number);
    *integer = (int64_t)number;
    return (*integer >= least && *integer <= most) ||
           REFUSE_LINE(lines, "the %s %" PRId64 " is outside the range %" PRId64 " to %" PRId64,
                       noun, *integer, least, most);
}

static bool end_line(struct lines *lines)
{
    return at_line_end(lines) ||
           REFUSE_LINE(lines, "\"%.40s\" is one number more than the banner calls for",
                       next_word(lines));
}

static bool read_size(struct lines *lines, struct banner banner, struct object *object)
{
    if (!next_data_line(lines))
        return REFUSE(lines->task, "the file is truncated: it ends before the size line");
    object->columns = 1;
    if (!read_integer(lines, "size", 0, CGSOLVE_MAX_ROWS, &object->rows) ||
        (!banner.is_vector &&
         !read_integer(lines, "size", 0, CGSOLVE_MAX_ROWS, &object->columns)) ||
        (!banner.is_array && !read_integer(lines, "size", 0, INT64_MAX, &object->entries)) ||
        !end_line(lines))
        return false;
    if (banner.is_symmetric && object->rows != object->columns)
        return REFUSE_LINE(lines, "a symmetric matrix must be square, not %s",
                           size_text(object).text);
    if (banner.is_array && banner.is_symmetric)
        object->entries = object->rows * (object->rows + 1) / 2;
    else if (banner.is_array)
        set_dense(object, (struct shape){2, {object->columns, object->rows}}, BY_COLUMNS);
    return true;
}

/* The arrays grow with the entries that really come, whatever the size line declares. */
static bool make_room(struct task *task, struct object *object, int64_t k)
{
    if (k < object->arrays[VALUES].length)
        return true;
    const int64_t wanted = k + k / 2 + 4096;
    const int64_t length = wanted < object->entries ? wanted : object->entries;
    return (object->storage == DENSE || (grow_array(task, &object->arrays[ROWS], length) &&
                                         grow_array(task, &object->arrays[COLUMNS], length))) &&
           grow_array(task, &object->arrays[VALUES], length);
}

static void store(struct object *object, int64_t k, struct cell entry)
{
    set_value(&object->arrays[VALUES], k, entry.value);
    if (object->storage == COO) {
        ((int32_t *)object->arrays[ROWS].data)[k] = (int32_t)entry.row;
        ((int32_t *)object->arrays[COLUMNS].data)[k] = (int32_t)entry.column;
    }
}

/* `entry` comes in as the one before. An array goes down its columns, from the diagonal if it is
 * symmetric, and may have several values on a line. */
static bool read_entry(struct lines *lines, struct banner banner, const struct object *object,
                       struct cell *entry)
{
    if (banner.is_array) {
        if (++entry->row > object->rows) {
            entry->column++;
            entry->row = banner.is_symmetric ? entry->column : 1;
        }
        return next_number(lines, &entry->value);
    }
    return read_integer(lines, "row", 1, object->rows, &entry->row) &&
           (banner.is_vector ||
            read_integer(lines, "column", 1, object->columns, &entry->column)) &&
           next_number(lines, &entry->value) && end_line(lines);
}

static bool has_more(struct lines *lines)
{
    return !at_line_end(lines) || next_data_line(lines);
}

static bool read_entries(struct lines *lines, struct banner banner, struct object *object)
{
    struct cell entry = {.row = 0, .column = 1};
    for (int64_t k = 0; k < object->entries; k++) {
        if (!has_more(lines))
            return REFUSE(lines->task,
                          "the file is truncated: it ends after %" PRId64 " of the %" PRId64
                          " entries that it declares",
                          k, object->entries);
        if (!read_entry(lines, banner, object, &entry) || !make_room(lines->task, object, k))
            return false;
        store(object, k, entry);
        /* The format asks for the lower triangle, but many programs write the upper. */
        if (banner.is_symmetric && object->triangle == CGSOLVE_BOTH && entry.row != entry.column &&
            entry.value != 0)
            object->triangle = entry.row > entry.column ? CGSOLVE_LOWER : CGSOLVE_UPPER;
    }
    object->other_triangle_is_empty = object->triangle != CGSOLVE_BOTH;
    if (has_more(lines))
        return REFUSE_LINE(lines,
                           "there are more entries than the %" PRId64 " that the size line "
                           "declares",
                           object->entries);
    return lines->task->status == CGSOLVE_OK;
}

bool read_matrix_market(struct task *task, int descriptor, struct object *object)
{
    *object = new_object(COO, "Matrix Market");
    object->arrays[ROWS].element = object->arrays[COLUMNS].element = INT32;
    struct lines lines;
    struct banner banner;
    const bool read = open_lines(task, descriptor, &lines) && read_banner(&lines, &banner) &&
                      read_size(&lines, banner, object) && read_entries(&lines, banner, object);
    close_lines(&lines);
    object->base = object->storage == COO;
    return read;
}
