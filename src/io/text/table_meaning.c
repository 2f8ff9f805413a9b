/* What a table's numbers stand for, which plain text does not say. */
#include <math.h>

#include "io/text/entries.h"
#include "io/text/table.h"

static double cell_at(const struct object *numbers, int64_t row, int64_t column)
{
    return value_at(&numbers->arrays[VALUES], row * numbers->columns + column);
}

/* Takes off the first few rows and columns. */
static void trim(struct object *numbers, int64_t top, int64_t left)
{
    int64_t k = 0;
    for (int64_t row = top; row < numbers->rows; row++)
        for (int64_t column = left; column < numbers->columns; column++)
            set_value(&numbers->arrays[VALUES], k++, cell_at(numbers, row, column));
    set_dense(numbers, (struct shape){2, {numbers->rows - top, numbers->columns - left}},
              ORDER_UNSAID);
    end_entries(numbers);
}

/* Whether the column begins with 0 or 1, and rises by `step`. */
static bool counts(const struct object *numbers, int64_t column, int step)
{
    const double base = cell_at(numbers, 0, column);
    for (int64_t row = 1; row < numbers->rows; row++)
        if (cell_at(numbers, row, column) != base + (double)(row * step))
            return false;
    return base == 0 || base == 1;
}

static bool has_indices(const struct object *numbers, int64_t row)
{
    return is_whole(cell_at(numbers, row, 0)) && is_whole(cell_at(numbers, row, 1));
}

static bool looks_like_triplets(const struct object *t)
{
    if (t->columns != 3)
        return false;
    const bool is_symmetric = t->rows == 3 && cell_at(t, 0, 1) == cell_at(t, 1, 0) &&
                              cell_at(t, 0, 2) == cell_at(t, 2, 0) &&
                              cell_at(t, 1, 2) == cell_at(t, 2, 1);
    return !is_symmetric && (has_indices(t, 0) || has_indices(t, t->rows - 1));
}

/* "n n entries", as in Matrix Market without its banner. Taken for an entry, it would add to the
 * last diagonal one. A list that runs backwards begins likewise, but has that entry only once, has
 * others in the last row, and does not go on with the first. */
static bool begins_with_sizes(const struct object *t)
{
    const double n = cell_at(t, 0, 0), entries = cell_at(t, 0, 2);
    if (t->rows == 1 || cell_at(t, 0, 1) != n || !is_whole(entries) || entries < n)
        return false;
    bool has_last_row = false, has_last_diagonal = false;
    for (int64_t k = 1; k < t->rows; k++) {
        const double row = cell_at(t, k, 0), column = cell_at(t, k, 1);
        if (fmax(row, column) > n)
            return false;
        has_last_row |= fmax(row, column) == n;
        has_last_diagonal |= fmin(row, column) == n;
    }
    const bool goes_on_with_first = fmax(cell_at(t, 1, 0), cell_at(t, 1, 1)) <= 1;
    return has_last_diagonal || (!has_last_row && (double)t->rows > n + 1) ||
           (n > 2 && goes_on_with_first);
}

static bool is_triplet(const struct object *t, int64_t k, struct cell entry)
{
    return cell_at(t, k, 0) == (double)entry.row && cell_at(t, k, 1) == (double)entry.column &&
           cell_at(t, k, 2) == entry.value;
}

/* pandas heads unnamed columns 0,1,2, which is an entry only if its mirror image follows. */
static bool begins_with_pandas_headings(const struct object *t)
{
    bool are_headings = is_triplet(t, 0, (struct cell){0, 1, 2});
    for (int64_t k = 1; k < t->rows && are_headings; k++)
        are_headings = !is_triplet(t, k, (struct cell){1, 0, 2});
    return are_headings;
}

static bool make_triplets(struct task *task, const struct object *numbers, struct headings places,
                          struct object *list)
{
    *list = new_entry_list("triplets");
    list->base = UNKNOWN;
    for (int64_t k = 0; k < numbers->rows; k++) {
        const double row = cell_at(numbers, k, places.row),
                     column = cell_at(numbers, k, places.column);
        if (!is_whole(row) || !is_whole(column) || fmin(row, column) < 0 ||
            fmax(row, column) > CGSOLVE_MAX_ROWS)
            return REFUSE(task,
                          "triplet %" PRId64
                          ": the row and column, %g and %g, are not integers in range",
                          k + 1, row, column);
        const struct cell entry = {(int64_t)row, (int64_t)column,
                                   cell_at(numbers, k, places.value)};
        if (!store_entry(task, list, list->entries++, numbers->rows, entry))
            return false;
    }
    return complete_object(task, list);
}

static bool take_headed_triplets(struct task *task, const struct table *table, struct object *list)
{
    struct headings places = table->headings;
    const int first = places.first_is_index && places.row > 0 && places.column > 0;
    if (places.value == UNKNOWN && table->numbers.columns == first + 3) /* the one that is left */
        places.value = 3 * (first + 1) - places.row - places.column;
    if (places.value == UNKNOWN)
        return REFUSE(task,
                      "beside the rows and the columns, no column of numbers is headed \"value\"");
    return make_triplets(task, &table->numbers, places, list);
}

static bool take_triplets(struct task *task, struct table *table, struct object *list)
{
    struct object *numbers = &table->numbers;
    if (begins_with_pandas_headings(numbers))
        return REFUSE(task,
                      "line %" PRId64 " looks like pandas' headings; save it with header=False, or "
                      "if it is an entry, move it to the end",
                      table->first_line);
    if (begins_with_sizes(numbers)) {
        if (cell_at(numbers, 0, 2) != (double)(numbers->rows - 1))
            return REFUSE(task,
                          "line %" PRId64 " looks like the sizes, with %.0f entries, but %" PRId64
                          " follow; if it is an entry, move it to the end",
                          table->first_line, cell_at(numbers, 0, 2), numbers->rows - 1);
        trim(numbers, 1, 0);
    }
    return make_triplets(task, numbers, (struct headings){.row = 0, .column = 1, .value = 2}, list);
}

/* pandas and R number the rows in a first column, and so do people. */
static bool drop_row_numbers(struct contents *contents, struct table *table)
{
    struct object *numbers = &table->numbers;
    const bool is_declared = table->headings.first_is_index;
    const bool is_named = table->headings.count == numbers->columns;
    const bool is_grid =
        numbers->entries == contents->n && (numbers->columns > 2 || numbers->rows < 3);
    const bool fits = contents->n ? is_grid : numbers->rows == numbers->columns;
    if (numbers->columns < 2 || (!is_declared && (is_named || fits || numbers->rows < 2)))
        return true;
    if (!counts(numbers, 0, 1))
        return !is_declared ||
               REFUSE(contents->task,
                      "the first column is headed as an index, but does not count the "
                      "rows in order from 0 or 1; sort it, or take it out");
    if (!is_declared)
        warn_of(contents, contents->count - 1,
                "the first column was taken to number the rows; if it holds values, give each "
                "column a heading");
    const bool has_column_numbers = !is_declared && numbers->columns == 3 &&
                                    counts(numbers, 1, 0) &&
                                    cell_at(numbers, 0, 0) == cell_at(numbers, 0, 1);
    trim(numbers, 0, 1 + has_column_numbers);
    return true;
}

/* Where the column beside them could not be read, the row numbers must not stand in for it. */
static bool check_for_values(struct task *task, const struct table *table)
{
    const struct headings *headings = &table->headings;
    const bool may_be_index = headings->first_is_index ||
                              (table->has_words_after && headings->count < 2) ||
                              (table->has_separator_after && headings->count == 0);
    return table->numbers.columns > 1 || !may_be_index || !counts(&table->numbers, 0, 1) ||
           REFUSE(task,
                  "line %" PRId64 ": its only number counts the rows, and what stands beside it is "
                  "not a number; if those are the values, head them b",
                  table->first_line);
}

/* A column that is one off has a line that was mistaken, or that says its length. */
static bool settle_first_line(struct contents *contents, struct table *table)
{
    struct task *task = contents->task;
    struct object *numbers = &table->numbers;
    const int64_t n = contents->n;
    if (numbers->rows == n && numbers->columns == 1 && cell_at(numbers, 0, 0) == (double)n &&
        table->starts_with_integers)
        warn_of(contents, contents->count - 1,
                "the first number was taken for a value; if it is the length, a value is missing");
    if (n > 0 && numbers->rows == n + 1 && numbers->columns == 1 &&
        cell_at(numbers, 0, 0) == (double)n)
        trim(numbers, 1, 0);
    else if (n > 0 && numbers->rows == n + 1 && cell_at(numbers, 0, 0) == 0)
        return REFUSE(task,
                      "it has %" PRId64 " rows of values, but the matrix has %" PRId64
                      "; if line %" PRId64 " is pandas' heading, save it with header=False",
                      numbers->rows, n, table->first_line);
    else if (numbers->rows == n - 1 && numbers->entries != n && table->headings.count > 0)
        return REFUSE(task,
                      "it has %" PRId64 " rows of values, but the matrix has %" PRId64
                      "; what is above line %" PRId64
                      " is not a number, and was taken for a heading",
                      numbers->rows, n, table->first_line);
    return true;
}

bool interpret_table(struct contents *contents, struct table *table)
{
    struct task *task = contents->task;
    struct object *object = &contents->items[contents->count - 1]->object,
                  *numbers = &table->numbers;
    const bool may_be_matrix = contents->n == 0;
    /* R leaves the row numbers without a heading, and between blanks so does pandas. */
    if (numbers->columns > 1 && numbers->rows > 1 &&
        table->headings.count == numbers->columns - 1 && counts(numbers, 0, 1))
        table->headings = headings_after_index(table->headings);
    if (!check_for_values(task, table))
        return false;
    if (heads_triplets(&table->headings))
        return take_headed_triplets(task, table, object);
    if (!(may_be_matrix && looks_like_triplets(numbers)) && !drop_row_numbers(contents, table))
        return false;
    if (may_be_matrix && looks_like_triplets(numbers))
        return take_triplets(task, table, object);
    if (!settle_first_line(contents, table))
        return false;
    *object = *numbers;
    *numbers = (struct object){0};
    object->is_dataset = true;
    if (object->rows == 1 || object->columns == 1)
        set_dense(object, shape_of_vectors(1, object->entries), ORDER_UNSAID);
    return true;
}
