/* Finding which unknowns share a node, and of which kind each is, as x, y and z in elasticity. */
#pragma once

#include "kernels/amg/cursor.h"
#include "kernels/amg/kernels.h"

/* Entries below this share of the diagonal are zeros that assembly has rounded. */
#define NOISE 0x1p-30

/* Entries cancel if no more than this share of their sizes is left. */
#define CANCELLED 0x1p-12

enum { LONGEST_VOTER = 2048 };

/* Moving one kind alone strains nothing, so a row's entries in the other kinds cancel, kind by
 * kind. Its blocks must also be over half full. */
ROW bool suggests_size(const struct node_search *in, int i, int size, int form)
{
    const struct terms terms = terms_of(&in->a, i, form);
    const int own_kind = mapped(in->slots, i) % size;
    double sums[LARGEST_BLOCK] = EMPTY, across = 0;
    int entries = 0, nodes = 0, last_node = -1;
    FOR_TERMS(k, terms, form) {
        const struct term term = term_of(&in->a, &terms, k, form);
        const int slot = mapped(in->slots, term.column);
        const double value = slot % size != own_kind ? term.value : 0;
        FOR_UNROLLED(int kind = 0; kind < LARGEST_BLOCK; kind++)
            sums[kind] += slot % size == kind ? value : 0;
        across += fabs(value);
        if (term.value != 0) {
            entries++;
            nodes += slot / size != last_node;
            last_node = slot / size;
        }
    }
    double left = 0;
    FOR_UNROLLED(int kind = 0; kind < LARGEST_BLOCK; kind++)
        left += fabs(sums[kind]);
    return left < CANCELLED * across && 20 * entries > 11 * size * nodes;
}

/* Each voter has a row of this kernel for each question. The first asks whether there are several
 * kinds at all, which shows in large positive entries, whatever the numbering. */
ROW struct row vote_row(const struct node_search *in, int ballot, int form)
{
    const int i = own_row_of(&in->rows, ballot % in->count * in->whole_rows / in->count);
    if (i < 0)
        return empty_row();
    const int question = ballot / in->count + 1;
    const struct terms terms = terms_of(&in->a, i, form);
    const double diagonal = diagonal_of(&in->a, i, form);
    double positive = 0, all = 0;
    struct row row = empty_row();
    if (terms.count > LONGEST_VOTER)
        return row;
    FOR_TERMS(k, terms, form) {
        const struct term term = term_of(&in->a, &terms, k, form);
        positive += term.column != i ? larger(term.value, 0) : 0;
        all += term.column != i ? fabs(term.value) : 0;
    }
    row.total[VOTERS] = question == 1 && all > NOISE * diagonal;
    row.total[VOTES_FOR_HIDDEN] = question == 1 && 4 * positive > diagonal;
    const bool yes =
        question > 1 && positive > NOISE * diagonal && suggests_size(in, i, question, form);
    FOR_UNROLLED(int size = 2; size <= LARGEST_BLOCK; size++)
        row.total[size] = yes && size == question;
    return row;
}

/* The rest serves where some unknowns were removed, so that nodes differ in size. Rows of one node
 * have more of their columns in common than rows of two. Arrays here begin at in->first. */

ROW struct row overlap_row(const struct node_search *in, int k, int form)
{
    const struct matrix *a = &in->a;
    const int i = in->first + k, next = k + 1 < in->count ? i + 1 : -1;
    struct cursor own = cursor_on(a, i, NOISE * diagonal_of(a, i, form), form);
    struct cursor other =
        cursor_on(a, next, next < 0 ? 0 : NOISE * diagonal_of(a, next, form), form);
    int both = 0, either = 0;
    for (; own.at.column != PAST_THE_END && other.at.column != PAST_THE_END; either++) {
        const int lead = own.at.column - other.at.column;
        both += lead == 0;
        if (lead <= 0)
            advance(a, &own, form);
        if (lead >= 0)
            advance(a, &other, form);
    }
    for (; own.at.column != PAST_THE_END; either++)
        advance(a, &own, form);
    for (; other.at.column != PAST_THE_END; either++)
        advance(a, &other, form);
    in->overlaps[k] = either > 0 ? (float)both / (float)either : 0;
    return empty_row();
}

/* The overlaps within these `size` rows stand well above those at both ends. */
ROW bool is_whole_node(const struct node_search *in, int first)
{
    const int last = first + in->size - 1;
    if (first < 0 || last >= in->count)
        return false;
    float within = 1;
    for (int k = first; k < last; k++)
        within = in->overlaps[k] < within ? in->overlaps[k] : within;
    return in->overlaps[last] < 0.875F * within &&
           (first == 0 || in->overlaps[first - 1] < 0.875F * within);
}

ROW struct row find_whole_row(const struct node_search *in, int k, UNUSED int form)
{
    int kind = in->size - 1;
    while (kind >= 0 && !is_whole_node(in, k - kind))
        kind--;
    in->whole[k] = (int8_t)kind;
    struct row row = empty_row();
    row.total[ROWS_IN_WHOLE_NODES] = kind >= 0 && is_own(&in->rows, in->first + k);
    return row;
}

/* Any other row is of the kind that pulls it hardest. */
ROW struct row guess_kind_row(const struct node_search *in, int i, int form)
{
    int8_t kind = in->whole[i];
    if (kind < 0) {
        double sums[LARGEST_BLOCK] = EMPTY;
        for (struct cursor c = cursor_on(&in->a, i, 0, form); c.at.column != PAST_THE_END;
             advance(&in->a, &c, form))
            if (in->whole[c.at.column] >= 0)
                sums[in->whole[c.at.column]] += c.at.value;
        kind = 0;
        for (int other = 1; other < in->size; other++)
            kind = sums[other] < sums[kind] ? (int8_t)other : kind;
    }
    in->kinds[i] = kind;
    return empty_row();
}

/* A node ends where the kinds stop ascending, or the rows have little in common. */
ROW struct row mark_nodes_row(const struct node_search *in, int i, UNUSED int form)
{
    in->numbers[i] = i == 0 || in->kinds[i] <= in->kinds[i - 1] ||
                     (in->whole[i] < 0 && in->overlaps[i - 1] < 0.25F);
    return empty_row();
}

/* The numbers have been summed. A node's first row fills all of its slots. */
ROW struct row fill_slots_row(const struct node_search *in, int first, UNUSED int form)
{
    const int node = (int)in->numbers[first];
    if (in->numbers[first + 1] == node)
        return empty_row();
    for (int kind = 0, i = first; kind < in->size; kind++) {
        const int slot = node * in->size + kind;
        const bool present =
            i < in->count && in->numbers[i + 1] == node + 1 && in->kinds[i] == kind;
        if (in->unknowns)
            in->unknowns[slot] = present ? i : -1;
        if (present)
            in->slots[i++] = slot;
    }
    return empty_row();
}

ROW struct row extent_row(const struct placing *in, int point, UNUSED int form)
{
    struct row row = empty_row();
    for (int axis = 0; axis < in->dimensions; axis++) {
        const double value = in->coordinates[(int64_t)point * in->dimensions + axis];
        if (!is_finite(value))
            row.total[FIRST_BAD_POSITION] = flag_row(true, point);
        else if (is_finite(in->origin[axis]))
            row.total[EXTENT] = larger(row.total[EXTENT], fabs(value / 2 - in->origin[axis] / 2));
    }
    return row;
}

ROW struct row place_node_row(const struct placing *in, int node, UNUSED int form)
{
    int point = in->by_unknown ? -1 : node;
    for (int kind = 0; point < 0 && kind < in->size; kind++)
        point = mapped(in->unknowns, node * in->size + kind);
    for (int axis = 0; axis < 3; axis++)
        in->positions[(int64_t)3 * node + axis] =
            axis < in->dimensions && point >= 0
                ? in->scale * in->coordinates[(int64_t)point * in->dimensions + axis]
                : 0;
    return empty_row();
}
