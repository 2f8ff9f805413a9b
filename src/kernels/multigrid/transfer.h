/* Moving between levels: restriction by P', and prolongation by P. */
#pragma once

#include "kernels/multigrid/grid.h"

ROW bool halves(const struct transfer *in, int axis, int form)
{
    return ((form == ANY ? in->axes : form) >> axis) & 1;
}

/* The fine points along one axis that a coarse point gathers from, and their weights. */
struct taps {
    int count, at[3];
    float weight[3];
};

/* `index` and `stride` place the coarse point on the grid that this axis's semicoarsening made. */
ROW struct taps taps_of(const struct transfer *in, int axis, int at, int index, int stride,
                        int form)
{
    struct taps taps = {1, {at, at, at}, {1, 0, 0}};
    if (halves(in, axis, form)) {
        const int last = in->fine[axis] - 1;
        const int before = at > 0 ? index - stride : index + (in->coarse[axis] - 1) * stride;
        taps.count = 3;
        taps.at[0] = 2 * at;
        taps.at[1] = 2 * at < last ? 2 * at + 1 : last;
        taps.at[2] = at > 0 ? 2 * at - 1 : last;
        taps.weight[1] = in->weights[axis].below[index];
        taps.weight[2] = in->weights[axis].above[before];
    }
    return taps;
}

#define FOR_TAPS(t, taps)               \
    FOR_UNROLLED(int t = 0; t < 3; t++) \
        if (t < (taps).count)

/* to = P' from, at one coarse point. */
ROW struct row restrict_row(const struct transfer *in, int i, int form)
{
    const struct point point = point_of(in->coarse, i);
    const int x = point.at[0], y = point.at[1], nx = in->coarse[0], ny = in->coarse[1];
    const struct taps planes = taps_of(in, 2, point.at[2], i, nx * ny, form);
    float sum = 0;
    FOR_TAPS(c, planes) {
        const struct taps lines = taps_of(in, 1, y, x + nx * (y + ny * planes.at[c]), nx, form);
        float plane_sum = 0;
        FOR_TAPS(b, lines) {
            const int line = lines.at[b] + in->fine[1] * planes.at[c];
            const struct taps points = taps_of(in, 0, x, x + nx * line, 1, form);
            float line_sum = 0;
            FOR_TAPS(a, points)
                line_sum =
                    fma(points.weight[a], in->from[points.at[a] + in->fine[0] * line], line_sum);
            plane_sum = fma(lines.weight[b], line_sum, plane_sum);
        }
        sum = fma(planes.weight[c], plane_sum, sum);
    }
    in->to[i] = sum;
    return empty_row();
}

ROW float interpolate(struct weights weights, int index, float below, float above)
{
    return fma(weights.below[index], below, weights.above[index] * above);
}

#define FOR_CORNERS(a, b, c)                                                \
    FOR_UNROLLED(int c = 0; c < 2; c++)                                     \
        FOR_UNROLLED(int b = 0; b < 2; b++)                                 \
            FOR_UNROLLED(int a = 0; a < 2; a++)                             \
                if (a <= halves(in, 0, form) && b <= halves(in, 1, form) && \
                    c <= halves(in, 2, form))

/* to += P from, at the fine points of one coarse cell. The cell's corners start as coarse values,
 * and each axis in turn replaces its far corners by the odd points in between. */
ROW struct row prolong_row(const struct transfer *in, int i, int form)
{
    const struct point cell = point_of(in->coarse, i);
    const int nx = in->coarse[0], ny = in->coarse[1];
    int at[AXES][2];
    FOR_AXES(axis) {
        at[axis][0] = cell.at[axis] << halves(in, axis, form);
        at[axis][1] = at[axis][0] + (at[axis][0] + 1 < in->fine[axis]);
    }

    float value[2][2][2] = EMPTY, old[2][2][2] = EMPTY;
    FOR_CORNERS(a, b, c) {
        value[c][b][a] = in->from[i + a * cell.up[0] + b * cell.up[1] + c * cell.up[2]];
        old[c][b][a] = in->to[index_of(in->fine, at[0][a], at[1][b], at[2][c])];
    }
    FOR_CORNERS(a, b, c)
        if (c)
            value[1][b][a] = interpolate(in->weights[2], i + a * cell.up[0] + b * cell.up[1],
                                         value[0][b][a], value[1][b][a]);
    FOR_CORNERS(a, b, c)
        if (b)
            value[c][1][a] = interpolate(
                in->weights[1], cell.at[0] + a * cell.up[0] + nx * (cell.at[1] + ny * at[2][c]),
                value[c][0][a], value[c][1][a]);
    FOR_CORNERS(a, b, c)
        if (a)
            value[c][b][1] =
                interpolate(in->weights[0], cell.at[0] + nx * (at[1][b] + in->fine[1] * at[2][c]),
                            value[c][b][0], value[c][b][1]);
    FOR_CORNERS(a, b, c)
        if (at[0][a] == at[0][0] + a && at[1][b] == at[1][0] + b && at[2][c] == at[2][0] + c)
            in->to[index_of(in->fine, at[0][a], at[1][b], at[2][c])] =
                old[c][b][a] + value[c][b][a];
    return empty_row();
}
