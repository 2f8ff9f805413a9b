/* The cells of a line, as people and spreadsheets part them, and the numbers in them. */
#pragma once

#include "io/text/lines.h"

struct dialect {
    char separator; /* ',' or ';', or 0 for blanks */
    bool has_tabs;  /* so that a heading may have blanks in it */

    /* What the numbers so far have shown. 1,234 may be a fraction, a thousand, or two cells. */
    int64_t line_with_point, line_with_comma;
    bool rules_out_thousands, rules_out_pairs;
    double last_whole; /* what stood before the latest comma */
};

/* Goes by the start of the text. */
struct dialect dialect_of(const char *start);

/* Without its quotes and the blanks around it; or NULL at the end of the line, or at a comment. */
char *next_cell(struct lines *lines, const struct dialect *dialect);

/* parse_number, but a comma may stand for the point. */
bool parse_cell(struct lines *lines, struct dialect *dialect, char *cell, double *number);

/* At the end, refuses commas whose meaning nothing has settled. */
bool check_commas(struct task *task, const struct dialect *dialect, int64_t columns);
