/* Checking the caller's matrix where it lies. */
#pragma once

#include <string.h>

#include "kernels/matrix/known.h"
#include "kernels/runtime/team.h"

/* Rows may race here, but all store the same. */
ROW void use_offset(const struct validation *in, int offset)
{
    if (!in->offset_used[offset])
        in->offset_used[offset] = 1;
}

/* A hash of A(i, j) that is opposite to that of an equal A(j, i). */
ROW uint64_t fingerprint(int i, int j, double value)
{
    uint64_t bits = 0,
             hash = i < j ? (uint64_t)i << 32 | (uint32_t)j : (uint64_t)j << 32 | (uint32_t)i;
    memcpy(&bits, &value, sizeof bits);
    hash *= 0x9E3779B97F4A7C15ULL;
    hash = (hash ^ hash >> 32 ^ bits) * 0xBF58476D1CE4E5B9ULL;
    hash = (hash ^ hash >> 29) * 0x94D049BB133111EBULL;
    hash ^= hash >> 32;
    return i < j ? hash : 0 - hash;
}

ROW void leave_fingerprint(struct row *row, uint64_t sum)
{
    FOR_UNROLLED(int part = 0; part < FINGERPRINT_PARTS; part++)
        row->total[SCREEN_FINGERPRINT + part] = (uint16_t)(sum >> part * PART_BITS);
}

/* All that one pass in order can tell of compressed rows. They are canonical if they are in range,
 * and strictly ascend. Fingerprints that sum to zero spare the search for each entry's mirror. */
ROW struct row screen_row(const struct validation *in, int i, int form)
{
    const struct source s = specialised(&in->source, form);
    const struct span span = source_span(&s, i);
    bool canonical = 0 <= span.first && span.first <= span.end && span.end <= s.entries,
         finite = true;
    int nonzero = 0, reach = 0;
    double largest = 0;
    uint64_t sum = 0;
    const int64_t end = canonical ? span.end : span.first;
    FOR_PLACES(place, span.first, end, own_team(form)) {
        const int64_t j = source_column(&s, i, place);
        canonical =
            0 <= j && j < s.n && (place == span.first || j > source_column(&s, i, place - 1));
        if (!canonical)
            break;
        const double value = touches_known(s.pivots, i, j) ? 0 : get(s.values, place);
        const bool coupled = (value != 0) & (j != i);
        const int offset = coupled && j > i ? (int)j - i : 0;
        finite &= is_finite(value);
        largest = larger(largest, coupled ? fabs(value) : 0);
        nonzero += coupled;
        reach = offset > reach ? offset : reach;
        sum += coupled ? fingerprint(i, (int)j, value) : 0;
        use_offset(in, offset);
    }
    struct row row = empty_row();
    row.total[SCREEN_NOT_CANONICAL] = !canonical;
    row.total[SCREEN_NONZERO] = nonzero;
    row.total[SCREEN_LARGEST] = finite ? largest : (double)INFINITY;
    row.total[SCREEN_REACH] = reach;
    leave_fingerprint(&row, sum);
    return row;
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
        if (pair.value == 0 || j == i)
            continue;

        row.total[ENTRIES_LARGEST] = larger(row.total[ENTRIES_LARGEST], fabs(pair.value));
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
        use_offset(in, offset);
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
    if (usual_form(&in->source) != USUAL_DIAGONALS)
        return check_entries(in, &in->source, i, alone);
    const struct source s = specialised(&in->source, USUAL_DIAGONALS);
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
    row.total[OFFSETS_USED] = offset > 0 && in->offset_used[offset];
    return row;
}

ROW struct row check_diagonal_row(const struct validation *in, int i, int form)
{
    const struct source s = specialised(&in->source, form);
    const double value = source_diagonal_entry(&s, i);
    struct row row = empty_row();
    if (value != 0 && is_finite(value)) {
        row.total[DIAGONAL_NONZERO] = 1;
        row.total[DIAGONAL_FIRST_POSITIVE] = flag_row(value > 0, i);
        row.total[DIAGONAL_FIRST_NEGATIVE] = flag_row(value < 0, i);
        row.total[DIAGONAL_TINIEST] = EXPONENT_CEILING - exponent_of(value);
        row.total[DIAGONAL_LARGEST] = fabs(value);
        row.total[DIAGONAL_SOME_KNOWN] = !s.pivots && kind_of_row(&s, i, value) != UNKNOWN_ROW;
    }
    return row;
}
