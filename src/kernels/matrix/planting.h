/* The first step of finding the connected parts: each row hangs under an earlier one. */
#pragma once

#include "kernels/matrix/terms.h"

enum { GROUND = -1 };

/* The earliest row so far to which this one is firmly coupled, or else itself. */
ROW int with_term(int parent, struct term term, double firm)
{
    return ((term.column < parent) & (fabs(term.value) > firm)) ? term.column : parent;
}

/* An empty row counts as grounded, so that it is in no part. */
ROW bool is_grounded(double sum, double diagonal)
{
    return fabs(sum) >= SLIGHT_SUM * diagonal;
}
