/* What the kernels share that halve one axis of a level. A row is a coarse point. */
#pragma once

#include "kernels/coarsening/survey.h"

#define FOR_DIRECTIONS(direction) \
    FOR_UNROLLED(int direction = 0; direction < DIRECTIONS; direction++)
#define FOR_STEPS(step) FOR_UNROLLED(int step = -1; step <= 1; step++)

ROW direction_set fine_directions(const struct semicoarsening *in, int form)
{
    return form & UNROLLED_BITS ? usual_directions(form & UNROLLED_BITS) : in->fine.directions;
}

ROW int form_of_fine(int form)
{
    return AXIS_IN(form) == X_AXIS ? form | EVERY_OTHER : form;
}

/* The fine point `step` along the axis from the one that a coarse point keeps. */
ROW struct point fine_point(const struct semicoarsening *in, const struct point *coarse, int axis,
                            int step)
{
    const int side = in->fine.grid.side[axis];
    int at[AXES] = {coarse->at[X_AXIS], coarse->at[Y_AXIS], coarse->at[Z_AXIS]};
    at[axis] = 2 * at[axis] + step;
    if (step < 0 && is_first(coarse, axis, ANY))
        at[axis] = side - 1;
    if (step > 0 && is_last(&in->coarse.grid, coarse, axis, ANY))
        at[axis] = at[axis] == side ? 0 : at[axis];
    return point_at(&in->fine.grid, at[X_AXIS], at[Y_AXIS], at[Z_AXIS], ANY);
}

/* A row sum at a wall of another axis comes from that wall, and does not act along this one. */
ROW bool sum_acts_along(const struct grid *grid, const struct point *point, int axis)
{
    bool other_wall = false;
    FOR_AXES(other)
        other_wall |= is_wall(grid, point, other, ANY) & (other != axis);
    return !other_wall | is_wall(grid, point, axis, ANY);
}

/* A run of coarse points. Its floats are 0 or 1, as a factor vectorises and a branch does not. */
typedef struct {
    struct run run;
    struct point fine[3]; /* the one before the point that is kept, that, and the one after */
    float has_odd[2];     /* before and after. An odd side has even points at both ends. */
    float sum_acts;       /* at the odd point after */
} semicoarsening_run;

WAY_FINDING void find_semicoarsening_run(semicoarsening_run *own, const struct semicoarsening *in,
                                         int i, int form)
{
    run_in_line(&own->run, &in->coarse.grid, 0, i, ANY);
    const struct point *point = &own->run.from;
    const int axis = AXIS_IN(form);
    const bool even_side = in->fine.grid.side[axis] % 2 == 0;
    FOR_STEPS(step)
        own->fine[1 + step] = fine_point(in, point, axis, step);
    own->has_odd[0] = even_side || !is_first(point, axis, ANY) ? 1 : 0;
    own->has_odd[1] = even_side || !is_last(&in->coarse.grid, point, axis, ANY) ? 1 : 0;
    own->sum_acts = sum_acts_along(&in->fine.grid, &own->fine[2], axis) ? 1 : 0;
}

ROW float fine_coupling(const struct semicoarsening *in, const struct point *fine, int k,
                        int direction, int form)
{
    const int64_t first = slot_of(fine_directions(in, form), direction) * in->fine.pitch;
    const int index = direction > CENTRE ? fine->index : neighbour(fine, direction);
    return entry_at(in->fine.couplings, first + index, k, form_of_fine(form));
}

ROW float fine_row_sum(const struct semicoarsening *in, const struct point *fine, int k, int form)
{
    return entry_at(in->fine.row_sums, fine->index, k, form_of_fine(form));
}

/* What acts along the axis of the row sum at the odd point after. */
ROW float odd_row_sum(const struct semicoarsening *in, const semicoarsening_run *at, int k,
                      int form)
{
    return at->sum_acts * positive_part(fine_row_sum(in, &at->fine[2], k, form));
}

/* The weights of the fine point `step` along from a coarse point, on the line that lies `sideways`
 * from it: for that coarse point, and for the next one beyond. */
struct shares {
    float near, far;
};

ROW struct shares shares_of(const struct semicoarsening *in, const semicoarsening_run *at, int k,
                            int sideways, int step, int form)
{
    const int cell =
        neighbour(&at->run.from, sideways - (step < 0) * direction_unit(AXIS_IN(form)));
    const struct weights weights = weights_at(in->weights, cell, k, form);
    const float if_even = 1 - at->has_odd[step > 0];
    const struct shares shares = {step > 0 ? weights.below : weights.above,
                                  (step > 0 ? weights.above : weights.below) + if_even};
    return shares;
}

ROW void set_coarse(const struct semicoarsening *in, void *entries, int64_t index, int k,
                    float value, int form)
{
    const float share = value < 0 ? in->negative_share : in->positive_share;
    set_entry(entries, index, k, rounded(share * value, form), form);
}

ROW struct row clear_coarse_point(const struct semicoarsening *in, int index, int form)
{
    for (int slot = 0; slot < in->coarse.count; slot++)
        set_entry(in->coarse.couplings, slot * in->coarse.pitch + index, 0, 0, form);
    set_entry(in->coarse.row_sums, index, 0, 0, form);
    return empty_row();
}
