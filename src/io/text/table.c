/* Reads the numbers of a table, and passes over its titles and its columns of words. */
#include "io/text/table.h"

#include <stdio.h>
#include <string.h>

#include "io/formats/formats.h"
#include "io/text/cells.h"
#include "io/text/entries.h"

enum { MOST_SIZES = 3, LABELLED_CELLS = 63 };

struct row {
    int64_t line, numbers;
    uint64_t gaps;            /* a bit for each cell that is no number, but has one after it */
    char word[41];            /* the first cell that is neither a number nor empty, or "" */
    bool has_misspelt_number; /* which is then the word */
    bool has_letters;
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

static bool has_letter(const char *word)
{
    return strpbrk(word, "ABCDFGHIJKLMNOPQRSTUVWXYZabcdfghijklmnopqrstuvwxyz"); /* but for e */
}

/* Such as 1.250,50, 12%, np.float64(1.5), or one with another script's minus sign; but no date. */
static bool is_misspelt_number(const char *word)
{
    int date_length = 0;
    sscanf(word, "%*[0-9]%*[-/:]%*[0-9]%*[-/:]%*[0-9]%n", &date_length);
    bool has_fraction = false;
    for (const char *c = word; *c; c++)
        has_fraction |= is_digit(c[0]) && (c[1] == '.' || c[1] == ',') && is_digit(c[2]);
    return date_length == 0 && (has_fraction || (!has_letter(word) && strpbrk(word, DIGITS)));
}

static void note_word(struct row *row, const char *cell)
{
    row->has_letters |= has_letter(cell);
    if (row->has_misspelt_number)
        return;
    row->has_misspelt_number = is_misspelt_number(cell);
    if (!*row->word || row->has_misspelt_number)
        snprintf(row->word, sizeof row->word, "%.40s", cell);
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
        note_word(row, cell);
        if (reader->rows == 0)
            note_heading(&row->names, cell, place);
    }
    return true;
}

/* A first row that differs from the second may hold sizes, or pandas' headings: ",0,1". */
static bool set_first_row_aside(struct reader *reader, const struct row *second)
{
    const struct row *first = &reader->first;
    struct object *numbers = &reader->table.numbers;
    double *values = numbers->arrays[VALUES].data;
    bool are_sizes = !reader->size_line.line && !first->gaps && first->numbers <= MOST_SIZES &&
                     reader->dialect.line_with_point != first->line;
    bool are_headings = second->numbers == first->numbers + 1;
    for (int64_t k = 0; k < first->numbers; k++) {
        are_sizes &= is_whole(values[k]);
        are_headings &= values[k] == (double)k;
    }
    if (*first->word || !(are_sizes || are_headings))
        return false;
    if (are_headings) {
        reader->table.headings.first_is_index = true;
        reader->table.headings.count = second->numbers;
    } else {
        reader->size_line = *first;
        memcpy(reader->sizes, values, first->numbers * sizeof *values);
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

/* Only the last line may differ from those before it, by being shorter. */
static bool take_uneven_row(struct reader *reader, const struct row *row)
{
    if (*row->word)
        return refuse_row(reader, row);
    if (reader->rows == 1 && set_first_row_aside(reader, row))
        return true;
    reader->short_row = *row;
    return (!row->gaps && row->numbers < reader->first.numbers) || refuse_row(reader, row);
}

static bool take_row(struct reader *reader, const struct row *row)
{
    if (row->numbers == 0 && !*row->word)
        return true;
    const bool is_heading = row->numbers == 0 && reader->rows == 0;
    if (row->has_misspelt_number && !(is_heading && row->has_letters))
        return REFUSE_LINE(&reader->lines, "\"%s\" is not a number%s", row->word,
                           reader->rows ? "" : "; if that is a title, begin it with #");
    if (is_heading) {
        add_line_of_headings(&reader->table.headings, row->names);
        return true;
    }
    if (reader->short_row.line)
        return refuse_row(reader, &reader->short_row);
    const bool is_even = row->numbers == reader->first.numbers && row->gaps == reader->first.gaps;
    if (reader->rows > 0 && !is_even && !take_uneven_row(reader, row))
        return false;
    if (reader->rows++ == 0)
        reader->first = *row;
    return true;
}

/* One of the sizes counts the lines or the values, or all are the order of the matrix. */
static bool check_size_line(const struct reader *reader, const struct object *object)
{
    bool has_count = false, are_orders = true;
    for (int64_t k = 0; k < reader->size_line.numbers; k++) {
        const int64_t size = (int64_t)reader->sizes[k];
        has_count |= size == reader->rows || size == object->entries;
        are_orders &= is_sparse(object) && size == object->rows;
    }
    return has_count || are_orders ||
           REFUSE(reader->lines.task,
                  "line %" PRId64 " has another count of numbers than the %" PRId64
                  " lines after it, and is not their size; is a cell empty, or the file truncated?",
                  reader->size_line.line, reader->rows);
}

static bool finish_table(struct reader *reader, int64_t n)
{
    struct task *task = reader->lines.task;
    struct table *table = &reader->table;
    const struct row *first = &reader->first;
    const int64_t values = table->numbers.entries;
    if (reader->rows == 0)
        return REFUSE(task,
                      "there is no line of numbers in it, and it is in no other known format");
    const bool is_wrapped = reader->short_row.line != 0;
    const bool is_declared = reader->size_line.numbers == 1 && reader->sizes[0] == (double)values;
    if (is_wrapped && values != n && !is_declared)
        return refuse_row(reader, &reader->short_row);
    const int64_t columns = is_wrapped ? 1 : first->numbers;
    set_dense(&table->numbers, (struct shape){2, {values / columns, columns}}, ORDER_UNSAID);
    end_entries(&table->numbers);
    table->first_line = first->line;
    table->headings = headings_of_numbers(table->headings, first->gaps, first->numbers);
    table->has_words_after = !first->gaps && *first->word;
    table->has_separator_after = !first->gaps && reader->dialect.separator;
    table->starts_with_integers = reader->dialect.line_with_point > first->line;
    return check_commas(task, &reader->dialect, first->numbers);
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
    const bool read =
        opened && read_rows(&reader, contents->n) && finish_table(&reader, contents->n) &&
        interpret_table(contents, &reader.table) && check_size_line(&reader, &item->object);
    if (!read) /* with rows of numbers it is no README, and may be the one that is wanted */
        item->object.storage = reader.rows > 1 ? UNREADABLE : NOT_NUMBERS;
    free_object(&reader.table.numbers);
    return close_lines(&reader.lines, contents, contents->count - 1);
}
