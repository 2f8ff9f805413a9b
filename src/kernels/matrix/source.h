/* The caller's matrix in the caller's form, and reading its entries on the device or the host. */
#pragma once

#include "kernels/runtime/array.h"

/* A(j - offset, j) is values[start + j * stride]. */
struct source_diagonal {
    int64_t start;
    int64_t offset;
};

struct source {
    int n;
    bool upper, lower; /* the triangles that count */
    struct array values;

    /* Either diagonals, in ascending order ... */
    const struct source_diagonal *diagonals;
    int count, width;
    int64_t stride;

    /* ... or compressed rows. */
    const void *pointers, *columns;
    bool wide_pointers, wide_columns;
    int base;
    int64_t entries;
};

ROW int64_t index_at(const void *array, bool wide, int64_t at)
{
    return wide ? ((const int64_t *)array)[at] : ((const int32_t *)array)[at];
}

/* The places in a row: positions in the compressed arrays, or numbers of diagonals. */
struct span {
    int64_t first, end;
};

ROW struct span source_span(const struct source *s, int i)
{
    struct span span = {0, s->count};
    if (s->pointers) {
        span.first = index_at(s->pointers, s->wide_pointers, i) - s->base;
        span.end = index_at(s->pointers, s->wide_pointers, i + 1) - s->base;
    }
    return span;
}

ROW int64_t source_column(const struct source *s, int i, int64_t place)
{
    if (s->pointers)
        return index_at(s->columns, s->wide_columns, place) - s->base;
    return i + s->diagonals[place].offset;
}

/* Zero, without being read, for a cell outside the matrix or in a triangle that is ignored. */
ROW double source_value(const struct source *s, int i, int64_t j, int64_t place)
{
    if (j < 0 || j >= s->width || (j > i && !s->upper) || (j < i && !s->lower))
        return 0;
    return get(s->values, s->pointers ? place : s->diagonals[place].start + j * s->stride);
}

/* A(i, j). The search starts `hint` places into the row, or from its end if that is negative. */
ROW double source_entry(const struct source *s, int i, int j, int64_t hint)
{
    struct span span = source_span(s, i);
    int64_t place = hint < 0 ? span.end + hint : span.first + hint;
    while (span.first < span.end) {
        if (place < span.first || place >= span.end)
            place = (span.first + span.end) / 2;
        const int64_t column = source_column(s, i, place);
        if (column == j)
            return source_value(s, i, j, place);
        if (column < j)
            span.first = place + 1;
        else
            span.end = place;
    }
    return 0;
}

/* A(j, i), for the entry `rank` places into row i. In a stencil it is as far from its row's end. */
ROW double source_mirror(const struct source *s, int i, int j, int64_t rank)
{
    return s->upper && s->lower ? source_entry(s, j, i, -1 - rank) : 0;
}

/* What the symmetric matrix holds for a pair, of which an ignored one is zero. */
ROW double pair_value(const struct source *s, double value, double mirror)
{
    if (!s->upper || !s->lower)
        return value + mirror;
    return value == mirror ? value : 0.5 * value + 0.5 * mirror;
}

/* The entry of the symmetric matrix at a place in row i. */
struct symmetric_entry {
    int column;
    double value;
    bool alone; /* its mirror is not stored */
};

ROW struct symmetric_entry symmetric_entry_at(const struct source *s, int i, struct span span,
                                              int64_t place)
{
    const int64_t j = source_column(s, i, place);
    struct symmetric_entry entry = {(int)j, source_value(s, i, j, place), false};
    if (entry.value != 0 && j != i) {
        const double mirror = source_mirror(s, i, entry.column, place - span.first);
        entry.value = pair_value(s, entry.value, mirror);
        entry.alone = mirror == 0;
    }
    return entry;
}
