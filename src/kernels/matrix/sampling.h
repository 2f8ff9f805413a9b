/* What comes before the one pass: a look at a few rows, and spreading a stencil that is given as
 * compressed rows into diagonals. Neither may trust the source's indices. */
#pragma once

#include "kernels/matrix/validation.h"

/* One from each stretch of rows, at a place that no grid's sides repeat. Row 0 is the first. It is
 * -1 if another rank owns it. */
ROW int sampled_row(const struct sampling *in, int index)
{
    const int64_t row = (int64_t)index * in->spacing + (index * 0x9E3779B9U >> 8) % in->spacing;
    return own_row_of(&in->rows, row < in->whole ? row : in->whole - 1);
}

ROW bool is_short_and_sound(const struct source *s, struct span span)
{
    return 0 <= span.first && span.first <= span.end && (!s->pointers || span.end <= s->entries) &&
           span.end - span.first <= 2 * MOST_TAKEN_UPPERS + 1;
}

ROW void note_offset(struct sample *sample, int offset)
{
    for (int probe = 0; probe < SAMPLE_SLOTS && !shared_load(&sample->unusual); probe++) {
        int *slot = &sample->offsets[((offset * 0x9E3779B9U >> 24) + probe) % SAMPLE_SLOTS];
        if (shared_load(slot) == 0)
            shared_replace(slot, 0, offset);
        if (shared_load(slot) == offset)
            return;
    }
    shared_store(&sample->unusual, 1);
}

ROW void note_diagonal(struct sample *sample, double value)
{
    if (value == 0 || !is_finite(value))
        return;
    shared_raise(&sample->tiniest, EXPONENT_CEILING - exponent_of(value));
    shared_raise(&sample->largest, EXPONENT_FLOOR + exponent_of(value));
    if (value < 0)
        shared_store(&sample->some_negative, 1);
}

ROW bool differs_from_mirror(const struct source *s, int i, int j, double value, int64_t rank)
{
    return s->upper && s->lower &&
           (!is_short_and_sound(s, source_span(s, j)) || source_mirror(s, i, j, rank) != value);
}

ROW struct row sample_row(const struct sampling *in, int index, int form)
{
    const struct source *s = &in->source;
    const struct team team = own_team(form);
    const int i = sampled_row(in, index);
    if (i < 0)
        return empty_row();
    const struct span span = source_span(s, i);
    bool unusual = !is_short_and_sound(s, span), coupled = false;
    const int64_t end = unusual || shared_load(&in->sample->unusual) ? span.first : span.end;
    FOR_PLACES(place, span.first, end, team) {
        const int64_t j = source_column(s, i, place);
        const double value = source_value(s, i, j, place);
        if (value == 0 || j == i)
            continue;
        coupled = true;
        unusual |= differs_from_mirror(s, i, (int)j, value, place - span.first);
        note_offset(in->sample, (int)(j > i ? j - i : i - j));
    }
    if (unusual)
        shared_store(&in->sample->unusual, 1);
    coupled = team_votes(coupled, team) != 0;
    if (team.lane != 0 || unusual)
        return empty_row();
    const double diagonal = source_diagonal_entry(s, i);
    if (coupled)
        note_diagonal(in->sample, diagonal);
    else if (diagonal != 0)
        shared_store(&in->sample->some_lone, 1);
    return empty_row();
}

/* The same rows of a source that has been checked, and hides its known rows. */
ROW struct row sample_diagonal_row(const struct sampling *in, int index, UNUSED int form)
{
    const int i = sampled_row(in, index);
    if (i >= 0)
        note_diagonal(in->sample, source_diagonal_entry(&in->source, i));
    return empty_row();
}

/* The place of column j in a row whose columns ascend, or -1. */
ROW int64_t place_of_column(const struct source *s, int i, struct span span, int64_t j)
{
    int64_t place = span.first;
    while (place < span.end && source_column(s, i, place) < j)
        place++;
    return place < span.end && source_column(s, i, place) == j ? place : -1;
}

/* Each term of the stencil looks for its entry, which in a full row has the term's own rank. If the
 * entries found are all that there are, the rows were canonical and had no other offsets. */
ROW struct row spread_row(const struct spreading *in, int i, int form)
{
    enum { AT_ONCE = ON_GPU ? 4 : 1 };
    const struct source s = specialised(&in->source, form);
    const struct team team = own_team(form);
    struct span span = source_span(&s, i);
    struct row row = empty_row();
    if (!is_short_and_sound(&s, span)) {
        row.total[SPREAD_UNSOUND] = 1;
        return row;
    }
    int found = 0;
    uint64_t sum = 0;
    for (int first = team.lane; first < in->count; first += AT_ONCE * team.lanes) {
        int64_t columns[AT_ONCE];
        double values[AT_ONCE];
        FOR_UNROLLED(int u = 0; u < AT_ONCE; u++) {
            const int64_t place = span.first + first + (int64_t)u * team.lanes;
            columns[u] = place < span.end ? source_column(&s, i, place) : -1;
            values[u] = place < span.end ? get(s.values, place) : 0;
        }
        FOR_UNROLLED(int u = 0; u < AT_ONCE; u++) {
            const int k = first + u * team.lanes;
            const int64_t j = k < in->count ? (int64_t)i + in->offsets[k] : -1;
            if (j < 0 || j >= s.n)
                continue;
            double value = values[u];
            if (columns[u] != j) {
                const int64_t place = place_of_column(&s, i, span, j);
                value = place >= 0 ? get(s.values, place) : 0;
                found -= place < 0;
            }
            found++;
            sum += value != 0 && j != i ? fingerprint(i, (int)j, value) : 0;
            const int d = k - in->main;
            if (d >= 0 || !s.upper)
                in->values[d >= 0 ? d * in->pitch + i : -d * in->pitch + j] = value;
        }
    }
    row.total[SPREAD_FOUND] = found;
    leave_fingerprint(&row, sum);
    return row;
}
