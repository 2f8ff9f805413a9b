/* hypre's IJ text. Each rank writes a piece, NAME.00000 and so on: a line with the ranges of its
 * rows and, for a matrix, its columns; then "row column value", or for a vector "row value". */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/formats/formats.h"
#include "io/text/entries.h"
#include "io/text/lines.h"

enum { RANK_DIGITS = 5 };

struct pieces {
    struct object *object;
    bool is_vector;
    int64_t base;
    int64_t last_row, last_column; /* of the ranges so far */
    int64_t farthest_column;       /* of the entries */
    int64_t vectors;
};

/* How many integers the line has, or 0 if it has anything else. */
static int count_integers(const char *line)
{
    if (strspn(line, DIGITS " \t") != strcspn(line, "\r\n"))
        return 0;
    int count = 0;
    for (line += strspn(line, " \t"); strspn(line, DIGITS) > 0; count++) {
        line += strspn(line, DIGITS);
        line += strspn(line, " \t");
    }
    return count;
}

/* Ranges, and then a line that begins at the first row and is not of the same kind. */
bool is_hypre_ij(const char *start)
{
    const char *first = start_of_text(start), *second = first + strcspn(first, "\r\n");
    second += strspn(second, "\r\n");
    const int ranges = count_integers(first), next = count_integers(second);
    int rest = 0;
    if (ranges == 4) {
        sscanf(second, "%*[0-9]%*[ \t]%*[0-9]%*[ \t]%*[^ \t\r\n]%n", &rest);
        return rest > 0 && strspn(second + rest, " \t") == strcspn(second + rest, ",\r\n");
    }
    sscanf(second, "%*[0-9]%*[ \t]%*[-+0-9.eE]%n", &rest);
    const bool has_one_value =
        rest > 0 && strspn(second + rest, " \t") == strcspn(second + rest, "\r\n");
    return ranges == 2 && strtol(first, NULL, 10) <= strtol(strpbrk(first, " \t"), NULL, 10) &&
           (next == 4 ||
            (next == 0 && has_one_value && strtol(first, NULL, 10) == strtol(second, NULL, 10)));
}

static bool read_range(struct lines *lines, int64_t *first, int64_t *last)
{
    return next_integer(lines, "index", 0, CGSOLVE_MAX_ROWS, first) &&
           next_integer(lines, "index", *first - 1, CGSOLVE_MAX_ROWS, last);
}

static bool read_matrix_piece(struct lines *lines, struct pieces *all, int64_t first_row)
{
    struct object *a = all->object;
    while (next_data_line(lines)) {
        struct cell entry;
        if (!next_integer(lines, "row", first_row, all->last_row, &entry.row) ||
            !next_integer(lines, "column", all->base, CGSOLVE_MAX_ROWS, &entry.column) ||
            !next_number(lines, &entry.value))
            return false;
        if (!at_line_end(lines) && *lines->cursor == ',')
            return REFUSE(lines->task, COMPLEX_VALUES);
        if (!end_line(lines) || !store_entry(lines->task, a, a->entries++, UNKNOWN, entry))
            return false;
        if (entry.column > all->farthest_column)
            all->farthest_column = entry.column;
    }
    return true;
}

/* Several vectors have a second line of four integers, of which the first counts them. */
static bool read_vector_piece(struct lines *lines, struct pieces *all, int64_t row)
{
    struct object *b = all->object;
    bool has_line = next_data_line(lines);
    if (has_line && count_integers(lines->cursor) == 4) {
        const int64_t known = b->entries > 0 ? all->vectors : 0;
        has_line = next_integer(lines, "count of vectors", known ? known : 1,
                                known ? known : MAX_LINE, &all->vectors) &&
                   next_data_line(lines);
    }
    for (int64_t found; row <= all->last_row; row++, has_line = next_data_line(lines)) {
        if (!has_line)
            return REFUSE(lines->task, "the file is truncated: it ends before row %" PRId64, row);
        if (!next_integer(lines, "row", row, row, &found))
            return false;
        for (struct cell entry = {0}; entry.column < all->vectors; entry.column++)
            if (!next_number(lines, &entry.value) ||
                !store_entry(lines->task, b, b->entries++, UNKNOWN, entry))
                return false;
        if (!end_line(lines))
            return false;
    }
    return !has_line ||
           REFUSE_LINE(lines, "%s", "there are more rows than the first line declares");
}

/* False, with the task unharmed, for a piece that an earlier run on more ranks has left. */
static bool read_piece(struct lines *lines, struct pieces *all, bool is_first)
{
    int64_t first = 0, last = 0, first_column = 0;
    if (!next_data_line(lines))
        return REFUSE(lines->task, "the file is empty");
    if (!read_range(lines, &first, &last) || (!is_first && first <= all->last_row))
        return false;
    if (is_first ? first > 1 : first != all->last_row + 1)
        return REFUSE(lines->task,
                      "this piece of hypre's begins at row %" PRId64 "; give the one that ends in "
                      ".00000, with all the others beside it",
                      first);
    if (is_first) {
        all->base = first;
        all->is_vector = at_line_end(lines);
        all->object->storage = all->is_vector ? DENSE : COO;
    }
    all->last_row = last;
    if (all->is_vector)
        return end_line(lines) && read_vector_piece(lines, all, first);
    return read_range(lines, &first_column, &all->last_column) && end_line(lines) &&
           read_matrix_piece(lines, all, first);
}

static bool read_stream(struct contents *contents, struct stream *stream, struct pieces *all,
                        bool is_first)
{
    struct lines lines;
    const bool read = open_lines(stream, &lines) && read_piece(&lines, all, is_first);
    return close_lines(&lines, contents, contents->count - 1) && read;
}

/* Messages meanwhile name the piece in hand. */
static void read_later_pieces(struct contents *contents, struct pieces *all)
{
    struct task *task = contents->task;
    char *dot = strrchr(task->file, '.');
    if (!dot || strcmp(dot, ".00000") != 0)
        return;
    bool goes_on = true;
    for (unsigned rank = 1; goes_on && rank < 100000; rank++) {
        snprintf(dot + 1, RANK_DIGITS + 1, "%0*u", RANK_DIGITS, rank);
        if (access(task->file, F_OK) != 0)
            break;
        struct stream stream;
        goes_on = open_file_stream(task, &stream) && read_stream(contents, &stream, all, false);
        close_file_stream(&stream);
    }
    memset(dot + 1, '0', RANK_DIGITS);
}

bool read_hypre_ij(struct contents *contents, struct stream *stream)
{
    struct task *task = contents->task;
    struct item *item = add_item(contents, "", new_entry_list("hypre IJ"));
    if (!item)
        return false;
    struct object *object = &item->object;
    struct pieces all = {object, .vectors = 1};
    if (read_stream(contents, stream, &all, true) && stream->depth == 0)
        read_later_pieces(contents, &all);
    if (task->status == CGSOLVE_OK && all.farthest_column > all.last_column)
        record_failure(task, CGSOLVE_INVALID_FILE,
                       "it has column %" PRId64 ", but its pieces end at %" PRId64
                       "; those of all ranks must lie side by side, outside any archive",
                       all.farthest_column, all.last_column);
    if (task->status != CGSOLVE_OK) {
        object->storage = UNREADABLE;
        return false;
    }
    end_entries(object);
    object->rows = all.last_row + 1 - all.base;
    object->columns = all.last_column + 1 - all.base;
    object->base = all.is_vector ? 0 : all.base;
    if (all.is_vector)
        set_dense(object, (struct shape){2, {object->rows, all.vectors}}, BY_ROWS);
    return true;
}
