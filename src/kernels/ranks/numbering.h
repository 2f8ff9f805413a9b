/* A window is a rank's own rows and some ghosts, which are other ranks' rows, in ascending order.
 * So every chain over a row keeps its order. */
#pragma once

#include "kernels/runtime/portable.h"

/* All zeros stand for one process, where rows are their own numbers. */
struct numbering {
    int first, end; /* the own rows, */
    int64_t start;  /* and the number of the first in the whole system */

    /* The window is these runs of consecutive rows. */
    int runs;
    const int64_t *run_starts; /* in the whole system */
    const int *run_places;     /* in the window, and then its length */
};

ROW bool is_own(const struct numbering *rows, int i)
{
    return rows->runs == 0 || (rows->first <= i && i < rows->end);
}

ROW int64_t global_of(const struct numbering *rows, int i)
{
    if (is_own(rows, i))
        return rows->start + (i - rows->first);
    int run = 0;
    for (int left = rows->runs; left > 1; left -= left / 2)
        run += rows->run_places[run + left / 2] <= i ? left / 2 : 0;
    return rows->run_starts[run] + (i - rows->run_places[run]);
}

/* -1 for a row that is not the rank's own. */
ROW int own_row_of(const struct numbering *rows, int64_t row)
{
    const int64_t i = rows->first + (row - rows->start);
    return rows->runs == 0 || (rows->first <= i && i < rows->end) ? (int)i : -1;
}

/* -1 for one that is not in the window. */
ROW int local_of(const struct numbering *rows, int64_t row)
{
    if (own_row_of(rows, row) >= 0)
        return own_row_of(rows, row);
    int run = 0;
    for (int left = rows->runs; left > 1; left -= left / 2)
        run += rows->run_starts[run + left / 2] <= row ? left / 2 : 0;
    const int64_t i = rows->run_places[run] + (row - rows->run_starts[run]);
    return i >= rows->run_places[run] && i < rows->run_places[run + 1] ? (int)i : -1;
}
