/* A vector whose rows come in lines of one length, each of which may be padded. */
#pragma once

#include "kernels/runtime/divisor.h"

struct lines {
    int length, padded;
    int points; /* with the padding */
    struct divisor by_length, by_padded;
};

static inline struct lines lines_of(int length, int padded, int points)
{
    const struct lines lines = {length, padded, points, divisor_of(length), divisor_of(padded)};
    return lines;
}

ROW int place_of_row(struct lines lines, int i)
{
    return i + divided(i, lines.by_length) * (lines.padded - lines.length);
}

/* -1 in the padding. */
ROW int row_at_place(struct lines lines, int place)
{
    const int line = divided(place, lines.by_padded);
    const int along = place - line * lines.padded;
    return along < lines.length ? line * lines.length + along : -1;
}
