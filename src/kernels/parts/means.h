/* The mean of a vector over each part. A part's rows lie anywhere, so no order of summing suits
 * every device. The terms are therefore summed as integers, in units that the part's largest term
 * sets, and any order gives the same bits. Terms that are not finite count as zero. */
#pragma once

#include <string.h>

#include "kernels/parts/kernels.h"
#include "kernels/runtime/atomic.h"
#include "kernels/runtime/team.h"

ROW int64_t start_of_chunk(const struct summing *in, int chunk)
{
    const int64_t start = in->first + (int64_t)chunk * in->chunk;
    return start < in->end ? start : in->end;
}

ROW double term_at(const struct summing *in, int64_t i)
{
    return is_finite(in->values[i]) ? in->values[i] : 0;
}

/* A lane gathers the terms of one part for as long as it meets no other. */
struct run {
    int part;
    int64_t largest;
    struct tally tally;
};

/* Where all lanes end in one part, as in any large one, one lane speaks for them. */
ROW bool ends_alike(const struct run *run, struct team team)
{
    const int first = FROM_LANE(run->part, 0, team);
    return team_votes(run->part != first, team) == 0;
}

ROW void hand_in_largest(const struct summing *in, const struct run *run)
{
    if (run->part != NO_PART)
        shared_raise(&in->largest_bits[run->part], run->largest);
}

ROW struct row tally_largest_row(const struct summing *in, int chunk, int form)
{
    const struct team team = own_team(form);
    const int64_t end = start_of_chunk(in, chunk + 1);
    struct run run = {NO_PART};
    FOR_PLACES(i, start_of_chunk(in, chunk), end, team) {
        const int part = in->parts.of[i];
        const double size = fabs(term_at(in, i));
        if (part == NO_PART)
            continue;
        if (part != run.part) {
            hand_in_largest(in, &run);
            run.part = part;
            run.largest = 0;
        }
        int64_t bits = 0; /* which are in the order of the sizes */
        memcpy(&bits, &size, sizeof bits);
        run.largest = bits > run.largest ? bits : run.largest;
    }
    const bool alike = ends_alike(&run, team);
    FOR_HALVES(half, team) {
        const int64_t other = FROM_LANE(run.largest, team.lane ^ half, team);
        run.largest = alike && other > run.largest ? other : run.largest;
    }
    if (!alike || team.lane == 0)
        hand_in_largest(in, &run);
    return empty_row();
}

/* The exponent of the last bit of `high`. */
ROW int unit_of(const struct summing *in, int part)
{
    return (int)(in->largest_bits[part] >> (DBL_MANT_DIG - 1)) - (DBL_MAX_EXP - 2) - in->bits;
}

ROW void hand_in_sum(const struct summing *in, const struct run *run)
{
    if (run->part == NO_PART)
        return;
    shared_add(&in->tallies[run->part].high, run->tally.high);
    shared_add(&in->tallies[run->part].low, run->tally.low);
}

ROW struct row tally_sums_row(const struct summing *in, int chunk, int form)
{
    const struct team team = own_team(form);
    const int64_t end = start_of_chunk(in, chunk + 1);
    const double to_low = (double)((int64_t)1 << in->bits);
    struct run run = {NO_PART};
    struct power to_high = {0, 0};
    FOR_PLACES(i, start_of_chunk(in, chunk), end, team) {
        const int part = in->parts.of[i];
        const double term = term_at(in, i);
        if (part == NO_PART)
            continue;
        if (part != run.part) {
            hand_in_sum(in, &run);
            run.part = part;
            run.tally.high = run.tally.low = 0;
            to_high = power_of_two(1, -unit_of(in, part));
        }
        const double units = scaled(term, to_high);
        const int64_t high = (int64_t)units;
        run.tally.high += high;
        run.tally.low += (int64_t)((units - (double)high) * to_low);
    }
    const bool alike = ends_alike(&run, team);
    if (alike) {
        run.tally.high = team_count(run.tally.high, team);
        run.tally.low = team_count(run.tally.low, team);
    }
    if (!alike || team.lane == 0)
        hand_in_sum(in, &run);
    return empty_row();
}

ROW struct row finish_mean_row(const struct summing *in, int part, UNUSED int form)
{
    const struct tally tally = in->tallies[part], zero = EMPTY;
    const double size = in->parts.sizes ? larger(in->parts.sizes[part], 1) : 1;
    const double units = (double)tally.high + (double)tally.low / (double)((int64_t)1 << in->bits);
    const double mean = scaled(units / size, power_of_two(1, unit_of(in, part)));
    if (in->largest)
        in->largest[part] = from_bits(in->largest_bits[part]);
    in->tallies[part] = zero;
    in->largest_bits[part] = 0;

    double result = mean;
    if (in->parts.literal && in->parts.literal[part] != 0 && in->on_literal != ITS_MEAN) {
        if (in->on_literal == ITS_NEW_OFFSET)
            in->offsets[part] = mean;
        result = in->on_literal == ZERO ? 0 : in->offsets[part];
    }
    struct row row = row_storing(in->means, result);
    row.total[RESULT_SQUARES] = result * result * size;
    row.total[LEFT_SQUARES] = (mean - result) * (mean - result) * size;
    row.total[MEAN_SQUARES] = mean * mean * size;
    row.total[LARGEST_MEAN] = fabs(mean);
    return row;
}

ROW struct row subtract_mean_row(const struct summing *in, int i, UNUSED int form)
{
    const double value = in->values[i] - on_part(&in->parts, in->means, i);
    struct row row = row_storing(in->values, value);
    add_to_norm(row.total, value);
    return row;
}
