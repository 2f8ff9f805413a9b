/* From the matrix to multigrid's finest level. */
#pragma once

#include "kernels/matrix/terms.h"
#include "kernels/multigrid/grid.h"

/* Rows may race here, but all store the same. */
ROW void mark(uint8_t *marks, int which)
{
    if (!marks[which])
        marks[which] = 1;
}

/* Marks the direction of each entry on the stencil's grid, or that it joins no neighbours. */
ROW struct row fit_grid_row(const struct finest *in, int i, int form)
{
    if (in->marks[FIT_FAILED])
        return empty_row();
    const int *side = in->stencil.grid.side;
    const struct point from = point_of(side, i);
    const struct terms terms = terms_of(&in->a, i, form);
    FOR_TERMS(k, terms, form) {
        if (form != SLICED && k <= terms.count / 2)
            continue;
        const struct term term = term_of(&in->a, &terms, k, form);
        if (term.value == 0 || term.column <= i)
            continue;
        const struct point to = point_of(side, term.column);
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
        mark(in->marks, direction > CENTRE ? direction : 2 * CENTRE - direction);
    }
    return empty_row();
}

/* A(i, j). Among diagonals, the search begins at number `hint`. */
ROW double matrix_entry(const struct matrix *a, int i, int j, int hint, int form)
{
    if (form == SLICED) {
        const struct terms terms = terms_of(a, i, form);
        for (int k = 0; k < terms.count; k++)
            if (sliced_term(a, &terms, k).column == j)
                return sliced_term(a, &terms, k).value;
        return 0;
    }
    const int distance = j > i ? j - i : i - j;
    int d = hint <= a->uppers && a->offsets[hint] <= distance ? hint : 0;
    while (d < a->uppers && a->offsets[d] < distance)
        d++;
    return a->offsets[d] == distance ? AT(a->values, d * a->pitch + (j > i ? i : j)) : 0;
}

ROW bool leaves_grid(const struct grid *grid, const struct point *point, const int8_t *step)
{
    bool leaves = false;
    FOR_AXES(axis)
        leaves |= !grid->periodic[axis] &&
                  (unsigned)(point->at[axis] + step[axis]) >= (unsigned)grid->side[axis];
    return leaves;
}

ROW struct row load_finest_row(const struct finest *in, int i, int form)
{
    const struct stencil *stencil = &in->stencil;
    const double sum = sum_of_row(&in->a, i, form);

    /* The sum must fit in a float. */
    const double size = larger(smaller(scaled(fabs(sum), in->scale), 0x1p100), 0x1p-100);
    stencil->row_sums[i] =
        vanishes(sum, diagonal_of(&in->a, i, form)) ? 0 : (float)(sum < 0 ? -size : size);

    const struct point point = point_of(stencil->grid.side, i);
    for (int k = 0; k < stencil->count; k++) {
        double entry = 0;
        if (!leaves_grid(&stencil->grid, &point, stencil->step[k]))
            entry = matrix_entry(&in->a, i, neighbour(&point, stencil->step[k], 1), k + 1, form);
        stencil->couplings[k * stencil->pitch + i] = (float)scaled(0.0 - entry, in->scale);
    }
    return empty_row();
}
