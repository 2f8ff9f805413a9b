/* The caller's matrix in the caller's form, and reading its entries on the device or the host. */
#pragma once

#include "kernels/runtime/step.h"

/* A(j - offset, j) is values[start + j * stride]. */
struct source_diagonal {
    int64_t start;
    int64_t offset;
};

/* What has been found of the entries off the diagonal. */
enum symmetry { UNPAIRED, PAIRED /* each nonzero has a mirror */, EXACT /* which equals it */ };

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

    enum symmetry symmetry;
    const double *pivots; /* if given, a row and a column read as empty where this is not zero */
};

/* The forms of a kernel on the commonest sources. They have both triangles in double, and are CSR
 * with 32-bit indices, or diagonals that each lie in one piece. */
enum { USUAL_CSR = OWN_FLAG, USUAL_DIAGONALS = OWN_FLAG << 1 };

ROW int usual_form(const struct source *s)
{
    if (!s->upper || !s->lower || s->values.type != F64 || s->pivots)
        return ANY;
    if (!s->pointers)
        return s->stride == 1 ? USUAL_DIAGONALS : 0;
    return !s->wide_pointers && !s->wide_columns && s->base == 0 ? USUAL_CSR : 0;
}

/* The source, with what its form tells of it as constants. */
ROW struct source specialised(const struct source *source, int form)
{
    struct source s = *source;
    if (form & (USUAL_CSR | USUAL_DIAGONALS)) {
        s.upper = s.lower = true;
        s.values.type = F64;
        s.pivots = NULL;
    }
    if (form & USUAL_CSR) {
        s.wide_pointers = s.wide_columns = false;
        s.base = 0;
        if (!s.pointers)
            __builtin_unreachable();
    }
    if (form & USUAL_DIAGONALS) {
        s.pointers = NULL;
        s.stride = 1;
    }
    return s;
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

ROW int64_t value_place(const struct source *s, int64_t j, int64_t place)
{
    return s->pointers ? place : s->diagonals[place].start + j * s->stride;
}

ROW bool touches_known(const double *pivots, int i, int64_t j)
{
    return pivots && (pivots[i] != 0 || pivots[j] != 0);
}

/* Zero, without being read, for a cell outside the matrix or in a triangle that is ignored. */
ROW double source_value(const struct source *s, int i, int64_t j, int64_t place)
{
    if (j < 0 || j >= s->width || (j > i && !s->upper) || (j < i && !s->lower))
        return 0;
    return touches_known(s->pivots, i, j) ? 0 : get(s->values, value_place(s, j, place));
}

/* A(i, j). The search starts `hint` places into the row, or from its end if that is negative. */
ROW double source_entry(const struct source *s, int i, int j, int64_t hint)
{
    const struct span span = source_span(s, i);
    int64_t place = hint < 0 ? span.end + hint : span.first + hint;
    if (place >= span.first && place < span.end && source_column(s, i, place) == j)
        return source_value(s, i, j, place);
    if (span.first == span.end)
        return 0;
    place = span.first;
    for (unsigned left = (unsigned)(span.end - span.first); left > 1;
         left -= left / 2) /* with no branch */
        place += source_column(s, i, place + left / 2) <= j ? left / 2 : 0;
    return source_column(s, i, place) == j ? source_value(s, i, j, place) : 0;
}

ROW double source_diagonal_entry(const struct source *s, int i)
{
    const struct span span = source_span(s, i);
    return source_entry(s, i, i, !s->lower ? 0 : !s->upper ? -1 : (span.end - span.first) / 2);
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
