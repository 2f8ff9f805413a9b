#include "io/text/headings.h"

#include "io/names.h"

/* A letter may as well stand for something else, so it gives way to a full name. */
void note_heading(struct headings *line, const char *cell, int64_t place)
{
    if (is_among(cell, NAMES(ROW_NAMES)) ||
        (line->row == UNKNOWN && is_among(cell, NAMES("i", "ii", "irn", "r"))))
        line->row = place;
    if (is_among(cell, NAMES("column", COLUMN_NAMES)) ||
        (line->column == UNKNOWN && is_among(cell, NAMES("j", "jj", "jcn", "c"))))
        line->column = place;
    if (is_among(cell, NAMES(VALUE_NAMES)))
        line->value = place;
    if (place == 0)
        line->first_is_index = is_among(cell, NAMES("", "Unnamed: 0", "index", "idx", "id", "node",
                                                    "dof", "row", "i", "n", "no", "nr"));
    line->count = place + 1;
}

void add_line_of_headings(struct headings *headings, struct headings line)
{
    line.first_is_index |= line.count == headings->count && headings->first_is_index;
    if (!heads_triplets(headings))
        *headings = line;
}

static int64_t numeric_place(int64_t place, uint64_t gaps, int64_t columns)
{
    if (place == UNKNOWN || place >= 63 || gaps >> place & 1)
        return UNKNOWN;
    place -= __builtin_popcountll(gaps & ((UINT64_C(1) << place) - 1));
    return place < columns ? place : UNKNOWN;
}

struct headings headings_of_numbers(struct headings headings, uint64_t gaps, int64_t columns)
{
    return (struct headings){.row = numeric_place(headings.row, gaps, columns),
                             .column = numeric_place(headings.column, gaps, columns),
                             .value = numeric_place(headings.value, gaps, columns),
                             .count = headings.count - __builtin_popcountll(gaps),
                             .first_is_index =
                                 headings.first_is_index && headings.count > 1 && !(gaps & 1)};
}

static int64_t next_place(int64_t place)
{
    return place == UNKNOWN ? UNKNOWN : place + 1;
}

struct headings headings_after_index(struct headings headings)
{
    return (struct headings){.row = next_place(headings.row),
                             .column = next_place(headings.column),
                             .value = next_place(headings.value),
                             .count = headings.count + 1,
                             .first_is_index = true};
}
