/* Reads the numbers of a table, and passes over its titles and its columns of words. */
#include "io/text/table.h"

#include <string.h>

#include "io/formats/formats.h"
#include "io/names.h"
#include "io/text/cells.h"
#include "io/text/entries.h"

enum { MOST_SIZES = 3, LABELLED_CELLS = 63 };

#define NO_HEADINGS ((struct headings){.row = UNKNOWN, .column = UNKNOWN, .value = UNKNOWN})

struct row {
    int64_t line, numbers;
    uint64_t gaps; /* a bit for each cell that is no number, but has one after it */
    char word[41]; /* the first cell that is neither a number nor empty, or "" */
    bool starts_empty;
    struct headings names;
};

struct reader {
    struct lines lines;
    struct dialect dialect;
    struct table table;
    struct row first;
    int64_t rows;
    struct row short_row; /* Fortran wraps a vector over lines, of which the last is shorter */
    struct row size_line;
    double sizes[MOST_SIZES];
};

static void note_heading(struct headings *names, const char *cell, int64_t place)
{
    if (is_among(cell, NAMES("i", "ii", "irn", "r", ROW_NAMES)))
        names->row = place;
    if (is_among(cell, NAMES("j", "jj", "jcn", "c", "column", COLUMN_NAMES)))
        names->column = place;
    if (is_among(cell, NAMES("v", "a", "s", "x", VALUE_NAMES)))
        names->value = place;
    if (place == 0)
        names->first_is_index = is_among(cell, NAMES("", "index", "id", "node", "i", "row"));
    names->count = place + 1;
}

/* Adds the line's numbers to the table's. */
static bool read_row(struct reader *reader, struct row *row)
{
    struct lines *lines = &reader->lines;
    struct object *numbers = &reader->table.numbers;
    *row = (struct row){.line = lines->number, .names = NO_HEADINGS};
    uint64_t passed = 0;
    char *cell;
    for (int64_t place = 0; (cell = next_cell(lines, &reader->dialect)); place++) {
        struct cell entry = {0};
        if (parse_cell(lines, &reader->dialect, cell, &entry.value)) {
            row->numbers++;
            row->gaps = passed;
            if (!store_entry(lines->task, numbers, numbers->entries++, UNKNOWN, entry))
                return false;
            continue;
        }
        passed |= UINT64_C(1) << (place < LABELLED_CELLS ? place : LABELLED_CELLS);
        if (!*row->word)
            append(row->word, sizeof row->word, "%s", cell);
        row->starts_empty |= place == 0 && !*cell;
        if (reader->rows == 0)
            note_heading(&row->names, cell, place);
    }
    return true;
}

/* Of several lines of headings, such as names and units, each adds what it knows. */
static void take_headings(struct headings *headings, struct headings names)
{
    names.first_is_index |= names.count == headings->count && headings->first_is_index;
    if (headings->row == UNKNOWN || headings->column == UNKNOWN)
        *headings = names;
}

/* A mistyped number, such as one with another script's digits or minus sign, is no title. */
static bool is_title(const char *word)
{
    bool has_letter = false;
    for (const char *c = word; *c; c++)
        has_letter |= (*c | ' ') >= 'a' && (*c | ' ') <= 'z' && (*c | ' ') != 'e';
    return has_letter || !strpbrk(word, "0123456789");
}

/* A first row that differs from the second may hold sizes, or pandas' headings: ",0,1". */
static bool set_first_row_aside(struct reader *reader)
{
    const struct row *first = &reader->first;
    struct object *numbers = &reader->table.numbers;
    double *values = numbers->arrays[VALUES].data;
    bool are_sizes = !reader->size_line.line && !first->gaps && first->numbers <= MOST_SIZES &&
                     reader->dialect.line_with_point != first->line;
    bool are_headings = first->starts_empty;
    for (int64_t k = 0; k < first->numbers; k++) {
        are_sizes &= is_whole(values[k]);
        are_headings &= values[k] == (double)k;
    }
    if (*first->word || !(are_sizes || are_headings))
        return false;
    if (are_sizes) {
        reader->size_line = *first;
        memcpy(reader->sizes, values, first->numbers * sizeof *values);
    } else {
        reader->table.headings.first_is_index = true;
        reader->table.headings.count = first->numbers + 1;
    }
    numbers->entries -= first->numbers;
    memmove(values, values + first->numbers, numbers->entries * sizeof *values);
    reader->rows = 0;
    return true;
}

static bool refuse_row(const struct reader *reader, const struct row *row)
{
    struct task *task = reader->lines.task;
    const struct row *first = &reader->first;
    if (*row->word && (row->numbers < first->numbers || !*first->word))
        return REFUSE(task, "line %" PRId64 ": \"%s\" is not a number", row->line, row->word);
    if (*first->word)
        return REFUSE(
            task, "line %" PRId64 ": \"%s\" is not a number; if that is a title, begin it with #",
            first->line, first->word);
    return REFUSE(task,
                  "line %" PRId64 " has %" PRId64 " number%s, and line %" PRId64 " has %" PRId64
                  "%s; fill in each cell",
                  first->line, first->numbers, first->numbers == 1 ? "" : "s", row->line,
                  row->numbers, first->numbers == row->numbers ? " in other columns" : "");
}

static bool take_row(struct reader *reader, const struct row *row)
{
    const struct row *first = &reader->first;
    if (row->numbers == 0 && !*row->word)
        return true;
    if (row->numbers == 0 && reader->rows == 0) {
        take_headings(&reader->table.headings, row->names);
        return is_title(row->word) ||
               REFUSE_LINE(&reader->lines, "\"%.40s\" is not a number", row->word);
    }
    if (reader->short_row.line)
        return refuse_row(reader, &reader->short_row);
    if (reader->rows > 0 && (row->numbers != first->numbers || row->gaps != first->gaps)) {
        if (*row->word || !(reader->rows == 1 && set_first_row_aside(reader))) {
            reader->short_row = *row;
            return (!*row->word && !row->gaps && row->numbers < first->numbers) ||
                   refuse_row(reader, row);
        }
    }
    if (reader->rows++ == 0)
        reader->first = *row;
    return true;
}

static bool check_size_line(const struct reader *reader)
{
    for (int64_t k = 0; k < reader->size_line.numbers; k++)
        if (reader->sizes[k] == (double)reader->rows)
            return true;
    return !reader->size_line.line ||
           REFUSE(reader->lines.task,
                  "line %" PRId64 " has another count of numbers than the %" PRId64
                  " lines after it, and is not their size; is a cell empty, or the file truncated?",
                  reader->size_line.line, reader->rows);
}

/* Its place among the columns of numbers. */
static int64_t numeric_place(const struct row *row, int64_t place)
{
    if (place == UNKNOWN || place >= LABELLED_CELLS || row->gaps >> place & 1)
        return UNKNOWN;
    place -= __builtin_popcountll(row->gaps & ((UINT64_C(1) << place) - 1));
    return place < row->numbers ? place : UNKNOWN;
}

static bool finish_table(struct reader *reader, int64_t n)
{
    struct task *task = reader->lines.task;
    struct table *table = &reader->table;
    const struct row *first = &reader->first;
    if (reader->rows == 0)
        return REFUSE(task,
                      "there is no line of numbers in it, and it is in no other known format");
    const bool is_wrapped = reader->short_row.line != 0;
    if (is_wrapped && table->numbers.entries != n)
        return refuse_row(reader, &reader->short_row);
    set_dense(&table->numbers,
              (struct shape){2, {is_wrapped ? n : reader->rows, is_wrapped ? 1 : first->numbers}},
              ORDER_UNSAID);
    end_entries(&table->numbers);
    table->first_line = first->line;
    const struct headings names = table->headings;
    table->headings = (struct headings){
        numeric_place(first, names.row), numeric_place(first, names.column),
        numeric_place(first, names.value), names.count - __builtin_popcountll(first->gaps),
        names.first_is_index && names.count > 1 && !(first->gaps & 1)};
    return check_size_line(reader) && check_commas(task, &reader->dialect, first->numbers);
}

/* Text declares no size, so only the length of a vector can end a hopeless one early. */
static bool read_rows(struct reader *reader, int64_t n)
{
    const int64_t most = n == 0 ? INT64_MAX : n + FEW_VALUES;
    for (struct row row; next_line(&reader->lines);) {
        if (!read_row(reader, &row) || !take_row(reader, &row))
            return false;
        if (reader->rows > most)
            return REFUSE(reader->lines.task,
                          "it has more than %" PRId64 " lines, but the matrix has %" PRId64 " rows",
                          most, n);
    }
    return reader->lines.task->status == CGSOLVE_OK;
}

bool read_table(struct contents *contents, struct stream *stream)
{
    struct item *item = add_item(contents, "", new_object(NOT_NUMBERS, "text"));
    if (!item)
        return false;
    struct reader reader = {.table = {new_object(DENSE, "dense text"), .headings = NO_HEADINGS}};
    const bool opened = open_lines(stream, &reader.lines);
    reader.lines.may_be_long = true;
    reader.dialect = dialect_of(stream->next);
    const bool read = opened && read_rows(&reader, contents->n) &&
                      finish_table(&reader, contents->n) &&
                      interpret_table(contents, &reader.table);
    if (!read && reader.rows > 1) /* no README, then, and it may be the one that is wanted */
        item->object.storage = UNREADABLE;
    free_object(&reader.table.numbers);
    return close_lines(&reader.lines, contents, contents->count - 1);
}
