/* What the words above a table say of its columns. */
#pragma once

#include "io/object.h"

struct headings {
    int64_t row, column, value; /* the places of the columns so named, or UNKNOWN */
    int64_t count;
    bool first_is_index;
};

#define NO_HEADINGS ((struct headings){.row = UNKNOWN, .column = UNKNOWN, .value = UNKNOWN})

static inline bool heads_triplets(const struct headings *headings)
{
    return headings->row != UNKNOWN && headings->column != UNKNOWN;
}

void note_heading(struct headings *line, const char *cell, int64_t place);

/* Of several lines of headings, such as names and units, keeps the one that says most. */
void add_line_of_headings(struct headings *headings, struct headings line);

/* The same, counting only `columns` of numbers. `gaps` has a bit for each other one among them. */
struct headings headings_of_numbers(struct headings headings, uint64_t gaps, int64_t columns);

/* For a line that leaves out the heading of the row numbers. */
struct headings headings_after_index(struct headings headings);
