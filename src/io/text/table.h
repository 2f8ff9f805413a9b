/* Plain text, as rows of numbers under any headings. */
#pragma once

#include "io/formats/contents.h"
#include "io/text/headings.h"

struct table {
    struct object numbers; /* dense, by rows */
    int64_t first_line;
    struct headings headings;                  /* counting only the columns of numbers */
    bool has_words_after, has_separator_after; /* its first cell, which is a number */
    bool starts_with_integers;                 /* though a later line has a decimal point */
};

/* Decides whether the table is triplets or an array, and makes it the last item's object. */
bool interpret_table(struct contents *contents, struct table *table);
