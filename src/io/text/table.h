/* Plain text, as rows of numbers under any headings. */
#pragma once

#include "io/formats/contents.h"

/* The places of the columns that are known by name, or UNKNOWN. */
struct headings {
    int64_t row, column, value;
    int64_t count;
    bool first_is_index;
};

struct table {
    struct object numbers; /* dense, by rows */
    int64_t first_line;
    struct headings headings; /* counting only the columns of numbers */
};

/* Decides whether the table is triplets or an array, and makes it the last item's object. */
bool interpret_table(struct contents *contents, struct table *table);
