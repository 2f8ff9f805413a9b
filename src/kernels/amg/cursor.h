/* Walking the entries of a stored row, so that several rows can be merged. */
#pragma once

#include "kernels/matrix/terms.h"

enum { PAST_THE_END = INT32_MAX };

struct cursor {
    struct terms terms;
    int next;
    double least; /* entries no larger than this are passed over */
    struct term at;
};

ROW void advance(const struct matrix *a, struct cursor *cursor, int form)
{
    while (cursor->next < cursor->terms.count) {
        cursor->at = term_of(a, &cursor->terms, cursor->next++, form);
        if (fabs(cursor->at.value) > cursor->least)
            return;
    }
    cursor->at.column = PAST_THE_END;
}

/* Row -1 is empty. */
ROW struct cursor cursor_on(const struct matrix *a, int i, double least, int form)
{
    struct cursor cursor = EMPTY;
    cursor.least = least;
    if (i >= 0)
        cursor.terms = terms_of(a, i, form);
    advance(a, &cursor, form);
    return cursor;
}
