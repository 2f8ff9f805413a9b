/* Checking the caller's matrix where it lies. */
#pragma once

#include "kernels/matrix/kernels.h"
#include "kernels/runtime/team.h"

/* Flags compressed rows that are not canonical: in range, and in strictly ascending order. */
ROW struct row check_indices_row(const struct validation *in, int i, int form)
{
    const struct source s = specialised(&in->source, form);
    const struct span span = source_span(&s, i);
    bool canonical = 0 <= span.first && span.first <= span.end && span.end <= s.entries;
    if (canonical)
        FOR_PLACES(place, span.first, span.end, own_team(form)) {
            const int64_t j = source_column(&s, i, place);
            canonical &= j < s.n && j > (place > span.first ? source_column(&s, i, place - 1) : -1);
        }
    struct row row = empty_row();
    row.total[FIRST_NOT_CANONICAL] = flag_row(!canonical, i);
    return row;
}

ROW double source_diagonal_entry(const struct source *s, int i)
{
    const struct span span = source_span(s, i);
    return source_entry(s, i, i, !s->lower ? 0 : !s->upper ? -1 : (span.end - span.first) / 2);
}

ROW void note_fault(double *flag, struct fault *where, int i, struct fault fault)
{
    if (where && *flag == 0)
        *where = fault;
    *flag = flag_row(true, i);
}

ROW void compare_pair(const struct validation *in, int i, struct fault pair, struct row *row)
{
    const double gap = fabs(pair.value - pair.mirror);
    row->total[ENTRIES_GAP] = larger(row->total[ENTRIES_GAP], WITHIN_ROUNDING);
    if (gap <= STRICT_SYMMETRY * fabs(pair.value))
        return;
    const double diagonals = smaller(fabs(source_diagonal_entry(&in->source, i)),
                                     fabs(source_diagonal_entry(&in->source, pair.column)));
    const double size = larger(larger(fabs(pair.value), fabs(pair.mirror)), diagonals);
    if (gap > STRICT_SYMMETRY * size)
        row->total[ENTRIES_GAP] = ROUGH_GAP;
    if (gap > in->tolerance * size)
        note_fault(&row->total[ENTRIES_FIRST_ASYMMETRIC], in->asymmetric, i, pair);
}

ROW struct row check_entries(const struct validation *in, const struct source *s, int i,
                             struct team team)
{
    const struct span span = source_span(s, i);
    struct row row = empty_row();
    int above = 0, below = 0, reach = 0;
    unsigned nonzero = 0;
    const int64_t end = s->pointers ? span.end : in->end_diagonal;
    FOR_PLACES(place, span.first + in->first_diagonal, end, team) {
        const int64_t j = source_column(s, i, place);
        struct fault pair = {(int)j, source_value(s, i, j, place), 0};
        if (!is_finite(pair.value)) {
            note_fault(&row.total[ENTRIES_FIRST_NOT_FINITE], in->not_finite, i, pair);
            continue;
        }
        row.total[ENTRIES_LARGEST] = larger(row.total[ENTRIES_LARGEST], fabs(pair.value));
        if (pair.value == 0 || j == i)
            continue;

        above += pair.column > i;
        below += pair.column < i;
        if (s->pointers && in->from_above && pair.column < i)
            continue;
        pair.mirror = source_mirror(s, i, pair.column, place - span.first);
        if (s->upper && s->lower && pair.mirror != pair.value)
            compare_pair(in, i, pair, &row);
        if (pair_value(s, pair.value, pair.mirror) == 0)
            continue;

        const int offset = pair.column > i ? pair.column - i : i - pair.column;
        nonzero += in->from_above ? 2 * (pair.mirror != 0) : 1 + (pair.mirror == 0);
        reach = offset > reach ? offset : reach;
        if (!in->offset_used[offset]) /* rows may race here, but all store the same */
            in->offset_used[offset] = 1;
    }
    row.total[ENTRIES_NONZERO] = nonzero;
    row.total[ENTRIES_ABOVE] = above;
    row.total[ENTRIES_BELOW] = below;
    row.total[ENTRIES_REACH] = reach;
    return row;
}

/* The commonest source gets a copy of the loop, from which the compiler drops the other cases. */
ROW struct row check_entries_row(const struct validation *in, int index, UNUSED int form)
{
    const struct team alone = {0, 1};
    const int i = in->first_row + index;
    struct source s = in->source;
    if (s.pointers || s.values.type != F64 || !s.upper || !s.lower || s.stride != 1)
        return check_entries(in, &in->source, i, alone);
    s.pointers = NULL;
    s.values.type = F64;
    s.upper = s.lower = true;
    s.stride = 1;
    return check_entries(in, &s, i, alone);
}

/* The same for compressed rows, which a team reads faster. */
ROW struct row check_rows_row(const struct validation *in, int i, int form)
{
    const struct source s = specialised(&in->source, form);
    return check_entries(in, &s, i, own_team(form));
}

ROW struct row count_offsets_row(const struct validation *in, int offset, UNUSED int form)
{
    struct row row = empty_row();
    row.total[OFFSETS_USED] = in->offset_used[offset];
    return row;
}

ROW struct row check_diagonal_row(const struct validation *in, int i, UNUSED int form)
{
    const double value = source_diagonal_entry(&in->source, i);
    struct row row = empty_row();
    if (value != 0 && is_finite(value)) {
        row.total[DIAGONAL_NONZERO] = 1;
        row.total[DIAGONAL_FIRST_POSITIVE] = flag_row(value > 0, i);
        row.total[DIAGONAL_FIRST_NEGATIVE] = flag_row(value < 0, i);
        row.total[DIAGONAL_TINIEST] = EXPONENT_CEILING - exponent_of(value);
    }
    return row;
}
