/* The coarse matrix P'AP.
 *
 * A W-cycle is positive as long as no coarse matrix is much softer than that. Rounding could make
 * it so where terms cancel, as at a coarse point in a solid, which few weights reach. So each term
 * of a coupling or a row sum is raised by more than the rounding of its sum. */
#pragma once

#include "kernels/coarsening/halving.h"

#define ROUNDING_MARGIN 0x1p-20F

ROW float raised(float term)
{
    return fma(ROUNDING_MARGIN, fabs(term), term);
}

/* A coarse point's row of P'AP: its couplings by their directions, and P'A(P1). The latter is
 * exactly 0 throughout a singular part. */
struct coarse_row {
    float couplings[DIRECTIONS];
    float sum;
};

/* Adds `term` = -A(u, v), times u's weight. v lies `to` steps along from the coarse point, on the
 * line that is `sideways` from it. */
ROW void add_term(struct coarse_row *row, const struct shares *shares, int sideways, int to,
                  float term, int form)
{
    const int towards = sideways + (to > 0 ? 1 : to < 0 ? -1 : 0) * direction_unit(AXIS_IN(form));
    if (to % 2 == 0) {
        row->couplings[towards] += term;
        return;
    }
    const struct shares v = shares[towards];
    row->couplings[sideways] = fma(v.near, term, row->couplings[sideways]);
    row->couplings[towards] = fma(v.far, term, row->couplings[towards]);
    row->sum = fma(1 - v.near - v.far, term, row->sum);
}

/* `shares` has those of the odd point in each direction. */
ROW void add_fine_row(struct coarse_row *row, const struct semicoarsening *in,
                      const struct point *fine, int k, const struct shares *shares, int from,
                      int form)
{
    const int axis = AXIS_IN(form), unit = direction_unit(axis);
    const float weight = from == 0 ? 1 : shares[CENTRE + from * unit].near;
    float couplings = 0, magnitudes = 0;
    FOR_DIRECTIONS(direction)
        if (has_direction(fine_directions(in, form), direction)) {
            const int step = direction_step(direction, axis);
            const float coupling = fine_coupling(in, fine, k, direction, form);
            couplings += coupling;
            magnitudes += fabs(coupling);
            add_term(row, shares, direction - step * unit, from + step, weight * raised(coupling),
                     form);
        }
    const float own = fine_row_sum(in, fine, k, form);
    const float row_sum = ((magnitudes > 0) | in->keeps_lone) ? own : 0;
    const float diagonal = fma(-ROUNDING_MARGIN, magnitudes, row_sum + couplings);
    add_term(row, shares, CENTRE, from, weight * raised(-diagonal), form);
    row->sum = fma(weight, raised(row_sum), row->sum);
}

ROW struct row galerkin_row(const struct semicoarsening *in, const semicoarsening_run *at, int k,
                            int form)
{
    const struct point *point = &at->run.from;
    if (is_padding(&in->coarse.grid, point, form))
        return clear_coarse_point(in, point->index, form);
    const int axis = AXIS_IN(form), unit = direction_unit(axis);
    struct shares shares[DIRECTIONS] = EMPTY;
    FOR_DIRECTIONS(direction) {
        const int step = direction_step(direction, axis);
        if (step != 0)
            shares[direction] = shares_of(in, at, k, direction - step * unit, step, form);
    }
    struct coarse_row row = EMPTY;
    FOR_STEPS(from)
        add_fine_row(&row, in, &at->fine[1 + from], k, shares, from, form);

    const bool usual = form & UNROLLED_BITS;
    const direction_set directions =
        usual ? halved_directions(fine_directions(in, form), axis) : in->coarse.directions;
    FOR_DIRECTIONS(direction)
        if (direction > CENTRE && has_direction(directions, direction)) {
            float coupling = row.couplings[direction];
            /* A lone point along the axis is its own neighbour. */
            if (direction_step(direction, axis) == 0 && !usual && in->coarse.grid.side[axis] == 1)
                coupling += row.couplings[direction - unit] + row.couplings[direction + unit];
            set_coarse(in, in->coarse.couplings,
                       slot_of(directions, direction) * in->coarse.pitch + point->index, k,
                       coupling, form);
        }
    set_coarse(in, in->coarse.row_sums, point->index, k, row.sum, form);
    return empty_row();
}
