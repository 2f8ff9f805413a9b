/* Trying a grid against the matrix. */
#pragma once

#include "kernels/coarsening/survey.h"
#include "kernels/matrix/terms.h"

/* Rows may race here, but all store the same. */
ROW void mark(uint8_t *marks, int which)
{
    if (!marks[which])
        marks[which] = 1;
}

ROW struct point point_of_row(const struct fitting *in, int i)
{
    if (in->numbers.runs == 0)
        return point_of(&in->grid, i);
    const int64_t row = global_of(&in->numbers, i), line = row / in->grid.side[X_AXIS];
    const int64_t plane = line / in->grid.side[Y_AXIS];
    struct point point = EMPTY;
    point.at[X_AXIS] = (int)(row - line * in->grid.side[X_AXIS]);
    point.at[Y_AXIS] = (int)(line - plane * in->grid.side[Y_AXIS]);
    point.at[Z_AXIS] = (int)plane;
    return point;
}

/* Marks the direction of each entry on the grid, or that it joins no neighbours. */
ROW struct row fit_grid_row(const struct fitting *in, int number, int form)
{
    if (in->marks[FIT_FAILED])
        return empty_row();
    const int i = sampled(number, in->rows, in->a.n), *side = in->grid.side;
    const struct point from = point_of_row(in, i);
    const struct terms terms = terms_of(&in->a, i, form);
    FOR_TERMS(k, terms, form) {
        if (form != SLICED && k <= terms.count / 2)
            continue;
        const struct term term = term_of(&in->a, &terms, k, form);
        if (term.value == 0 || term.column <= i)
            continue;
        const struct point to = point_of_row(in, term.column);
        int direction = CENTRE;
        FOR_AXES(axis) {
            int step = to.at[axis] - from.at[axis];
            if (step < -1 || step > 1) {
                const bool wraps = step == side[axis] - 1 || step == 1 - side[axis];
                mark(in->marks, wraps ? FIT_WRAPS + axis : FIT_FAILED);
                step = step > 0 ? -1 : 1;
            }
            direction += step * direction_unit(axis);
        }
        mark(in->marks, CENTRE + distance_from_centre(direction));
    }
    return empty_row();
}
