/* Moving between levels: restriction by P', and prolongation by P. A row is a coarse point. */
#pragma once

#include "kernels/multigrid/grid.h"
#include "kernels/multigrid/kernels.h"

typedef struct run transfer_run;

ROW void find_transfer_run(struct run *run, const struct transfer *in, int i, int form)
{
    run_in_line(run, &in->coarse, in->columns, i, form);
}

ROW float gathered(float own, float below, float after, float above, float before)
{
    return own + below * after + above * before;
}

ROW float interpolated(struct weights weights, float lower, float upper)
{
    return fma(weights.below, lower, weights.above * upper);
}

ROW bool halves(const struct transfer *in, int axis, int form)
{
    return ((form & UNROLLED_BITS) ? form : in->axes) >> axis & 1;
}

/* The form for arrays that are still fine along x. */
ROW int fine_form(const struct transfer *in, int form)
{
    return halves(in, X_AXIS, form) ? form | EVERY_OTHER : form;
}

/* Along one axis: a coarse point and its neighbours, and the fine points at it and beside it. Where
 * there is no odd point, its weights are zero. */
struct axis_places {
    int coarse, previous, next;
    int fine, before, after;
};

ROW struct axis_places places_along(const struct transfer *in, const struct point *point, int axis,
                                    int form)
{
    const int at = point->at[axis], fine = at << halves(in, axis, form);
    const bool first = is_first(point, axis, form), last = is_last(&in->coarse, point, axis, form);
    const int sides = in->coarse.side[axis], fine_sides = in->fine.side[axis];
    const struct axis_places places = {
        at,   at - 1 + first * sides,        at + 1 - last * sides,
        fine, fine - 1 + first * fine_sides, fine + 1 - (last & fine_sides)};
    return places;
}

/* The weights of an axis lie on the grid that its own semicoarsening made. */
ROW struct weights weights_along(const struct transfer *in, int axis, int x, int y, int z, int k,
                                 int form)
{
    const int line = axis == X_AXIS ? in->coarse.line : in->fine.line;
    const int lines = (axis == Z_AXIS ? &in->fine : &in->coarse)->side[Y_AXIS];
    const int index = x + line * (y + lines * z);
    return weights_at(in->weights[axis], index, k, axis == X_AXIS ? form : fine_form(in, form));
}

ROW float restricted_in_z(const struct transfer *in, const struct axis_places *p, int x, int y,
                          int k, int form)
{
#define FINE(z) \
    value_at(in->from, in->columns, index_of(&in->fine, x, y, z), k, fine_form(in, form))
    const struct axis_places z = p[Z_AXIS];
    if (!halves(in, Z_AXIS, form))
        return FINE(z.fine);
    return gathered(FINE(z.fine), weights_along(in, Z_AXIS, x, y, z.coarse, k, form).below,
                    FINE(z.after), weights_along(in, Z_AXIS, x, y, z.previous, k, form).above,
                    FINE(z.before));
#undef FINE
}

ROW float restricted_in_y(const struct transfer *in, const struct axis_places *p, int x, int k,
                          int form)
{
    const struct axis_places y = p[Y_AXIS];
    const int z = p[Z_AXIS].coarse;
    const float own = restricted_in_z(in, p, x, y.fine, k, form);
    if (!halves(in, Y_AXIS, form))
        return own;
    return gathered(own, weights_along(in, Y_AXIS, x, y.coarse, z, k, form).below,
                    restricted_in_z(in, p, x, y.after, k, form),
                    weights_along(in, Y_AXIS, x, y.previous, z, k, form).above,
                    restricted_in_z(in, p, x, y.before, k, form));
}

/* to = P' from */
ROW struct row restrict_row(const struct transfer *in, const struct run *run, int k, int form)
{
    const struct point *point = &run->from;
    if (is_padding(&in->coarse, point, form))
        return row_storing(in->to, 0);
    struct axis_places p[AXES];
    FOR_AXES(axis)
        p[axis] = places_along(in, point, axis, form);
    const struct axis_places x = p[X_AXIS];
    const int y = p[Y_AXIS].coarse, z = p[Z_AXIS].coarse;
    const float own = restricted_in_y(in, p, x.fine, k, form);
    if (!halves(in, X_AXIS, form))
        return row_storing(in->to, own);
    return row_storing(in->to,
                       gathered(own, weights_along(in, X_AXIS, x.coarse, y, z, k, form).below,
                                restricted_in_y(in, p, x.after, k, form),
                                weights_along(in, X_AXIS, x.previous, y, z, k, form).above,
                                restricted_in_y(in, p, x.before, k, form)));
}

/* From the far corner to the near one, which takes its place where there is no odd point. */
#define FOR_CORNERS(a, b, c)                                                          \
    FOR_UNROLLED(int c = 1; c >= 0; c--)                                              \
        FOR_UNROLLED(int b = 1; b >= 0; b--)                                          \
            FOR_UNROLLED(int a = 1; a >= 0; a--)                                      \
                if (a <= halves(in, X_AXIS, form) && b <= halves(in, Y_AXIS, form) && \
                    c <= halves(in, Z_AXIS, form))

/* to = x + P from, at the fine points of one coarse cell. The cell's corners start as coarse
 * values, and each axis in turn replaces its far corners by the odd points in between. */
ROW struct row prolong_row(const struct transfer *in, const struct run *run, int k, int form)
{
    const struct point *point = &run->from;
    if (is_padding(&in->coarse, point, form))
        return empty_row();
    int coarse[AXES][2], fine[AXES][2];
    FOR_AXES(axis) {
        const struct axis_places places = places_along(in, point, axis, form);
        coarse[axis][0] = places.coarse;
        coarse[axis][1] = places.next;
        fine[axis][0] = places.fine;
        fine[axis][1] = places.after;
    }
    const int *cx = coarse[X_AXIS], *cy = coarse[Y_AXIS], *cz = coarse[Z_AXIS];
    const int *x = fine[X_AXIS], *y = fine[Y_AXIS], *z = fine[Z_AXIS];

    float value[2][2][2] = EMPTY, old[2][2][2] = EMPTY;
    FOR_CORNERS(a, b, c) {
        value[c][b][a] =
            value_at(in->from, in->columns, index_of(&in->coarse, cx[a], cy[b], cz[c]), k, form);
        old[c][b][a] = value_at(in->x, in->columns, index_of(&in->fine, x[a], y[b], z[c]), k,
                                fine_form(in, form) & ~INNER);
    }
    FOR_CORNERS(a, b, c)
        if (a)
            value[c][b][1] = interpolated(weights_along(in, X_AXIS, cx[0], cy[b], cz[c], k, form),
                                          value[c][b][0], value[c][b][1]);
    FOR_CORNERS(a, b, c)
        if (b)
            value[c][1][a] = interpolated(weights_along(in, Y_AXIS, x[a], cy[0], cz[c], k, form),
                                          value[c][0][a], value[c][1][a]);
    FOR_CORNERS(a, b, c)
        if (c)
            value[1][b][a] = interpolated(weights_along(in, Z_AXIS, x[a], y[b], cz[0], k, form),
                                          value[0][b][a], value[1][b][a]);
    FOR_CORNERS(a, b, c)
        set_value(in->to, in->columns, index_of(&in->fine, x[a], y[b], z[c]), k,
                  old[c][b][a] + value[c][b][a], fine_form(in, form));
    return empty_row();
}

/* A copy between two layouts of one grid, whose lines are padded differently. */
ROW struct row change_line_row(const struct transfer *in, const struct run *run, int k, int form)
{
    const struct point *point = &run->from;
    if (is_padding(&in->coarse, point, form))
        return row_storing(in->to, 0);
    const int *at = point->at;
    return row_storing(in->to, in->from[index_of(&in->fine, at[0], at[1], at[2]) + k]);
}
