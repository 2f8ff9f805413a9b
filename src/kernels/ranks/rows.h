/* The row functions for several ranks. */
#pragma once

#include "kernels/matrix/terms.h"
#include "kernels/ranks/records.h"

struct __attribute__((aligned(16))) quad_of_words {
    uint32_t words[4];
};

ROW struct row copy_element_row(const struct copying *in, int i, int form)
{
    const int64_t at = in->first + i;
    const int64_t from = !in->index       ? at
                         : in->units == 1 ? in->index[at]
                                          : in->index[at / in->units] * in->units + at % in->units;
    if (form & IN_QUADS)
        ((struct quad_of_words *)in->to)[at] = ((const struct quad_of_words *)in->from)[from];
    else if (form & IN_WORDS)
        ((uint32_t *)in->to)[at] = ((const uint32_t *)in->from)[from];
    else
        ((char *)in->to)[at] = ((const char *)in->from)[from];
    return empty_row();
}

ROW void append(int64_t *list, int64_t room, int64_t value)
{
    const int64_t at = count_one(list);
    if (at < room)
        list[1 + at] = value;
}

/* A negative number stands for no row, and is passed over. */
#define FOR_NUMBERS(number, in, i)                                                        \
    for (int *number = (in)->numbers + (int64_t)(i) * (in)->apart, left = (in)->together; \
         left > 0; number++, left--)                                                      \
        if (*number >= 0)

ROW struct row list_stranger_row(const struct renumbering *in, int i, UNUSED int form)
{
    FOR_NUMBERS(number, in, i)
        if (own_row_of(&in->rows, *number) < 0)
            append(in->strangers, in->room, *number);
    return empty_row();
}

ROW struct row to_window_row(const struct renumbering *in, int i, UNUSED int form)
{
    FOR_NUMBERS(number, in, i)
        *number = local_of(&in->rows, *number);
    return empty_row();
}

ROW struct row from_window_row(const struct renumbering *in, int i, UNUSED int form)
{
    FOR_NUMBERS(number, in, i)
        *number = (int)global_of(&in->rows, *number);
    return empty_row();
}

ROW struct row number_own_row(const struct renumbering *in, int i, UNUSED int form)
{
    in->numbers[i] = (int)global_of(&in->rows, i);
    return empty_row();
}

/* Rows may race here, but all store the same. */
ROW void note_entry(const struct outlining *in, int i, int j, struct row *row)
{
    const int64_t distance = global_of(&in->rows, j) - global_of(&in->rows, i);
    const int64_t offset = distance < 0 ? -distance : distance;
    if (offset >= in->a.n)
        append(in->far, in->room, offset);
    else if (!in->near[offset])
        in->near[offset] = 1;
    row->total[OUTLINE_NONZEROS]++;
    row->total[OUTLINE_REACH] = larger(row->total[OUTLINE_REACH], (double)offset);
}

ROW struct row outline_row(const struct outlining *in, int i, int form)
{
    struct row row = empty_row();
    if (!is_own(&in->rows, i))
        return row;
    const struct terms terms = terms_of(&in->a, i, form);
    for (int k = 0; k < terms.count; k++) {
        const struct term term = term_of(&in->a, &terms, k, form);
        if (term.value != 0)
            note_entry(in, i, term.column, &row);
    }
    FOR_BORDER(at, in->border, i)
        note_entry(in, i, in->border.columns[at], &row);
    return row;
}

ROW struct row export_row(const struct exporting *in, int own, int form)
{
    const struct terms terms = terms_of(&in->a, in->rows.first + own, form);
    int64_t at = in->columns ? in->starts[own] : 0;
    for (int k = 0; k < terms.count; k++) {
        const struct term term = term_of(&in->a, &terms, k, form);
        if (term.value != 0 && in->columns) {
            in->columns[at] = (int)global_of(&in->rows, term.column);
            in->values[at] = term.value;
        }
        at += term.value != 0;
    }
    if (!in->columns)
        in->starts[own] = at;
    return empty_row();
}

/* The diagonals hold zeros beforehand. */
ROW struct row export_diagonals_row(const struct exporting *in, int own, int form)
{
    const int i = in->rows.first + own;
    const struct terms terms = terms_of(&in->a, i, form);
    for (int k = 0, d = 0; k < terms.count; k++) {
        const struct term term = term_of(&in->a, &terms, k, form);
        if (term.value == 0 || term.column < i)
            continue;
        const int64_t offset = global_of(&in->rows, term.column) - global_of(&in->rows, i);
        while (d < in->uppers && in->offsets[d] < offset)
            d++;
        in->values[d * in->pitch + own] = term.value;
    }
    return empty_row();
}

#define COMPILED_KERNELS RANKS_KERNELS
