/* The passes of multigrid's cycle: smoothing on a level, and moving between levels. */
#ifndef KERNELS_ROWS_CYCLE_H
#define KERNELS_ROWS_CYCLE_H

#include "kernels/rows/grid.h"

struct balance {
    float x, defect; /* x_i and (b - Ax)_i */
    float weight;    /* d + sum |c|, which bounds the row's share of the spectrum */
    bool coupled;
};

/* `from_zero`: x is what one sweep makes of zero, worked out on the way. */
ROW float smoothed(const struct smoothing *in, int i, bool from_zero)
{
    return from_zero ? FIRST_WEIGHT * in->scale[i] * in->b[i] : in->x[i];
}

ROW struct balance balance_of(const struct smoothing *in, int i, int form, bool from_zero)
{
    const struct point point = point_of(in->a.grid.side, i);
    const float x = smoothed(in, i, from_zero), row_sum = in->a.row_sums[i];
    float flux = row_sum * x, couplings = 0, magnitudes = 0;
    FOR_SLOTS(k, &in->a, form) {
        const struct link link = link_of(&in->a, &point, k, form);
        flux = fma(link.forward, x - smoothed(in, link.ahead, from_zero), flux);
        flux = fma(link.backward, x - smoothed(in, link.behind, from_zero), flux);
        couplings += link.forward + link.backward;
        magnitudes += fabs(link.forward) + fabs(link.backward);
    }
    const struct balance balance = {x, in->b[i] - flux, row_sum + (couplings + magnitudes),
                                    magnitudes > 0};
    return balance;
}

/* Both sweeps on the way down, from x = 0. */
ROW struct row presmooth_row(const struct smoothing *in, int i, int form)
{
    const struct balance row = balance_of(in, i, form, true);
    const float scale = in->scale[i];
    return row_of(scale > 0 ? fma(SECOND_WEIGHT * scale, row.defect, row.x) : -scale * in->b[i]);
}

/* Dividing here is cheaper than reading the scale. */
ROW struct row sweep_row(const struct smoothing *in, int i, int form)
{
    const struct balance row = balance_of(in, i, form, false);
    const float change = (row.coupled ? in->weight * row.defect : in->b[i]) / row.weight;
    return row_of(row.weight > 0 ? (row.coupled ? row.x : 0) + change : 0);
}

/* The last sweep of the cycle gives z, and r.z. */
ROW struct row last_sweep_row(const struct smoothing *in, int i, int form)
{
    struct row row = sweep_row(in, i, form);
    row.total[0] = times(in->b[i], row.value[0]);
    return row;
}

ROW struct row defect_row(const struct smoothing *in, int i, int form)
{
    const struct balance row = balance_of(in, i, form, false);
    return row_of(row.coupled ? row.defect : 0);
}

/* Where constants are in the null space, the cycle sees b less its mean. */
ROW struct row sum_coupled_row(const struct smoothing *in, int i)
{
    struct row row = no_row();
    row.total[0] = (double)(in->scale[i] > 0 ? in->b[i] : 0);
    row.total[1] = in->scale[i] > 0;
    return row;
}

ROW struct row remove_mean_row(const struct smoothing *in, int i)
{
    const float mean = (float)in->sums[0] / (float)in->sums[1];
    return row_of(in->b[i] - (in->scale[i] > 0 ? mean : 0));
}

ROW bool halves(const struct transfer *in, int axis, int form)
{
    return ((form == ANY ? in->axes : form) >> axis) & 1;
}

/* The fine points along one axis that a coarse point gathers from, and their weights. */
struct taps {
    int count, at[3];
    float weight[3];
};

/* `index` and `stride` place the coarse point on the grid that this axis's halving made. */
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
    return no_row();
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
    return no_row();
}

#endif
