/* Matrix Market text. */
#include <string.h>

#include "io/formats/formats.h"
#include "io/text/amgx.h"
#include "io/text/entries.h"

struct banner {
    bool is_vector; /* it has no column count and no column indices */
    bool is_array;  /* it has no indices at all */
    bool is_symmetric;
    struct amgx amgx;
};

bool is_matrix_market(const char *start)
{
    const char *text = start_of_text(start);
    return strncasecmp(text + strspn(text, "% \t\r\n"), "MatrixMarket", strlen("MatrixMarket")) ==
           0;
}

static bool find_banner(struct lines *lines)
{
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
                              is_among(symmetry, NAMES("symmetric", "hermitian")), NO_AMGX};
    if (is_among(field, NAMES("complex")))
        return REFUSE(lines->task, COMPLEX_VALUES);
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

static bool read_comments(struct lines *lines, struct banner *banner)
{
    while (next_line(lines)) {
        if (!at_line_end(lines))
            return true;
        read_amgx_comment(lines, &banner->amgx);
    }
    return REFUSE(lines->task, "the file is truncated: it ends before the size line");
}

static bool read_size(struct lines *lines, struct banner banner, struct object *object)
{
    object->columns = 1;
    if (!next_integer(lines, "size", 0, CGSOLVE_MAX_ROWS, &object->rows) ||
        (!banner.is_vector &&
         !next_integer(lines, "size", 0, CGSOLVE_MAX_ROWS, &object->columns)) ||
        (!banner.is_array && !next_integer(lines, "size", 0, INT64_MAX, &object->entries)) ||
        !end_line(lines))
        return false;
    if (banner.is_symmetric && object->rows != object->columns)
        return REFUSE_LINE(lines, "a symmetric matrix must be square, not %s",
                           size_text(object).text);
    object->storage = COO;
    object->base = banner.is_array ? banner.is_symmetric : banner.amgx.base;
    if (banner.is_array && banner.is_symmetric)
        object->entries = object->rows * (object->rows + 1) / 2;
    else if (banner.is_array)
        set_dense(object, (struct shape){2, {object->columns, object->rows}}, BY_COLUMNS);
    return true;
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
    const int64_t base = object->base;
    return next_integer(lines, "row", base, object->rows - 1 + base, &entry->row) &&
           (banner.is_vector ||
            next_integer(lines, "column", base, object->columns - 1 + base, &entry->column)) &&
           next_number(lines, &entry->value) && end_line(lines);
}

static bool read_entries(struct lines *lines, struct banner banner, struct object *object)
{
    struct cell entry = {.row = 0, .column = banner.is_array ? 1 : object->base};
    for (int64_t k = 0; k < object->entries; k++) {
        if (!has_more(lines))
            return REFUSE(lines->task,
                          "the file is truncated: it ends after %" PRId64 " of the %" PRId64
                          " entries that it declares",
                          k, object->entries);
        if (!read_entry(lines, banner, object, &entry) ||
            !store_entry(lines->task, object, k, object->entries, entry))
            return false;
        /* The format asks for the lower triangle, but many programs write the upper. */
        if (banner.is_symmetric && object->triangle == CGSOLVE_BOTH && entry.row != entry.column &&
            entry.value != 0)
            object->triangle = entry.row > entry.column ? CGSOLVE_LOWER : CGSOLVE_UPPER;
    }
    object->other_triangle_is_empty = object->triangle != CGSOLVE_BOTH;
    return true;
}

static bool read_content(struct contents *contents, struct lines *lines, struct object *object)
{
    struct banner banner;
    if (!read_banner(lines, &banner) || !read_comments(lines, &banner) ||
        !read_size(lines, banner, object) || !read_entries(lines, banner, object))
        return false;
    if (!banner.is_array && !read_amgx_tail(contents, lines, banner.amgx))
        return false;
    return !has_more(lines) ||
           REFUSE_LINE(lines,
                       "there are more entries than the %" PRId64 " that the size line declares",
                       object->entries);
}

bool read_matrix_market(struct contents *contents, struct stream *stream)
{
    const int first = contents->count;
    struct item *item = add_item(contents, "", new_entry_list("Matrix Market"));
    if (!item)
        return false;
    item->object.storage = UNREADABLE; /* until its size is known */
    struct lines lines;
    if (open_lines(stream, &lines))
        read_content(contents, &lines, &item->object);
    return close_lines(&lines, contents, first);
}
