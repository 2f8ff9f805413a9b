/* Making a coarser level: interpolation weights and the Galerkin product, one axis at a time.
 *
 * A W-cycle is positive as long as no coarse matrix is softer than P'AP. Rounding could make it so
 * where terms cancel, as at a coarse point in a solid, which few weights reach. So each term of a
 * coupling or a row sum is raised by more than the rounding of its sum. */
#pragma once

#include "kernels/multigrid/grid.h"

#define ROUNDING_MARGIN 0x1p-20F

ROW float raised(float term)
{
    return fma(ROUNDING_MARGIN, fabs(term), term);
}

ROW float positive_part(float value)
{
    return value > 0 ? value : 0;
}

/* At a point, an axis is faint if another couples this many times as strongly. */
#define FAINT_RATIO 64

ROW float reciprocal(float value)
{
    return value >= FLT_MIN ? 1 / value : 0;
}

/* The smoother's scale, and how strongly each axis couples. */
ROW struct row survey_level_row(const struct smoothing *in, int i, int form)
{
    const struct point point = point_of(in->a.grid.side, i);
    float couplings = 0, magnitudes = 0, along[AXES] = EMPTY, both_ways[AXES] = EMPTY;
    FOR_SLOTS(k, &in->a, form) {
        const struct link link = link_of(&in->a, &point, k, form);
        couplings += link.forward + link.backward;
        magnitudes += fabs(link.forward) + fabs(link.backward);
        FOR_AXES(axis) {
            along[axis] += in->a.step[k][axis] ? link.forward : 0;
            both_ways[axis] += in->a.step[k][axis] ? link.forward + link.backward : 0;
        }
    }

    const float row_sum = in->a.row_sums[i];
    const float scale = reciprocal(row_sum + (couplings + magnitudes));
    struct row row = row_storing(in->to, magnitudes > 0 ? scale : -scale);
    FOR_AXES(axis)
        row.total[X_STRENGTH + axis] = (double)(along[axis] * reciprocal(row_sum + couplings));
    FOR_AXES(axis) {
        const float faint = FAINT_RATIO * both_ways[axis];
        row.total[X_FAINT + axis] = (faint > 0) & ((faint < both_ways[(axis + 1) % AXES]) |
                                                   (faint < both_ways[(axis + 2) % AXES]));
    }
    row.total[LEVEL_COUPLED] = magnitudes > 0;
    return row;
}

/* A row sum at a wall of another axis comes from that wall, and does not act along this one. */
ROW float row_sum_along(const struct stencil *a, const struct point *point, int halved)
{
    bool own_wall = false, other_wall = false;
    FOR_AXES(axis) {
        const int last = a->grid.side[axis] - 1, at = point->at[axis];
        const bool wall = !a->grid.periodic[axis] && last > 0 && (at == 0 || at == last);
        own_wall |= wall && axis == halved;
        other_wall |= wall && axis != halved;
    }
    return other_wall && !own_wall ? 0 : positive_part(a->row_sums[point->index]);
}

/* Operator-dependent interpolation. An odd point's weights are its couplings to the planes below
 * and above it, each divided by the sum of both and of its row sum. */
ROW struct row weights_row(const struct semicoarsening *in, int i, int form)
{
    const struct stencil *a = &in->fine;
    const struct point point = point_of(a->grid.side, i);
    float below = 0, above = 0, couplings = 0, magnitudes = 0;
    FOR_SLOTS(k, a, form) {
        const struct link link = link_of(a, &point, k, form);
        const int8_t step = a->step[k][in->axis];
        above += step > 0 ? link.forward : step < 0 ? link.backward : 0;
        below += step > 0 ? link.backward : step < 0 ? link.forward : 0;
        couplings += link.forward + link.backward;
        magnitudes += fabs(link.forward) + fabs(link.backward);
    }
    above = positive_part(above);
    /* With no weight at all, the point would act as a fixed value on coarser levels. */
    below = below <= 0 && above == 0 ? magnitudes : positive_part(below);
    const float row_sum = row_sum_along(a, &point, in->axis);
    const float scale = reciprocal(below + above + row_sum);

    const int at = on_axis(point.at, in->axis);
    const bool odd = at % 2;
    const float lowered = fma(-ROUNDING_MARGIN, magnitudes, a->row_sums[i] + couplings);
    in->diagonal[i] = magnitudes > 0 || in->keeps_lone ? lowered : 0;
    in->deficit[i] = !odd ? 0 : scale > 0 ? row_sum * scale : 1;
    if (odd || at == a->grid.side[in->axis] - 1) {
        const int coarse = index_of(in->coarse.grid.side, point.at[0] >> (in->axis == 0),
                                    point.at[1] >> (in->axis == 1), point.at[2] >> (in->axis == 2));
        in->weights.below[coarse] = odd ? below * scale : 0;
        in->weights.above[coarse] = odd ? above * scale : 0;
    }
    return empty_row();
}

/* A(P1), where P1 is 1 less the deficit. It is exactly 0 throughout a singular part. */
ROW struct row prolonged_sums_row(const struct semicoarsening *in, int i, int form)
{
    const struct point point = point_of(in->fine.grid.side, i);
    const float own = in->deficit[i], row_sum = in->fine.row_sums[i];
    float sum = raised(row_sum) + raised(-row_sum * own), magnitudes = 0;
    FOR_SLOTS(k, &in->fine, form) {
        const struct link link = link_of(&in->fine, &point, k, form);
        sum += raised(link.forward * (in->deficit[link.ahead] - own));
        sum += raised(link.backward * (in->deficit[link.behind] - own));
        magnitudes += fabs(link.forward) + fabs(link.backward);
    }
    return row_storing(in->diagonal, ((magnitudes > 0) | in->keeps_lone) ? sum : 0);
}

/* -A(u, v), where v lies in `direction` from u. */
ROW float coupling_between(const struct semicoarsening *in, int u, int v, int direction)
{
    if (direction == CENTRE)
        return -in->diagonal[u];
    const int8_t slot = in->fine.slot[direction > CENTRE ? direction - CENTRE : CENTRE - direction];
    return slot < 0 ? 0 : in->fine.couplings[slot * in->fine.pitch + (direction > CENTRE ? u : v)];
}

/* The line of fine points along the axis through a coarse point: two on either side of it. */
struct line {
    int axis;
    int index[5];
    bool odd[3]; /* of the middle three. An odd periodic side has even points at both ends */
    float weight[3];
    int coarse_down;
};

/* The coupling of a coarse point to the one `step` along from where the line is moved to. The
 * move is sideways, in `direction`, by `fine` and `coarse` in the two grids' indices. */
ROW float coarse_coupling(const struct semicoarsening *in, const struct line *line, int direction,
                          int fine, int coarse, int step)
{
    float sum = 0;
    FOR_UNROLLED(int e = -1; e <= 1; e++)
        FOR_UNROLLED(int o = -1; o <= 1; o++) {
            const int to = e + o, side = to > 0 ? 1 : to < 0 ? -1 : 0;
            const bool odd = (to == 1 || to == -1) && line->odd[side + 1];
            if (step != side && !(odd && step == 0))
                continue;
            const int cell = to > 0 ? coarse : coarse + line->coarse_down;
            const bool from_below = (step == 0) == (to > 0);
            const float weight =
                !odd ? 1 : (from_below ? in->weights.below : in->weights.above)[cell];
            const float coupling =
                coupling_between(in, line->index[e + 2], line->index[to + 2] + fine,
                                 direction + o * direction_unit(line->axis));
            sum = fma(line->weight[e + 1] * weight, raised(coupling), sum);
        }
    return sum;
}

/* The forward couplings of P'AP at one coarse point. The form is the axis, as a bit. */
ROW struct row galerkin_row(const struct semicoarsening *in, int i, int form)
{
    const int axis = form == ANY ? in->axis : form / 2, side = in->fine.grid.side[axis];
    const struct point coarse = point_of(in->coarse.grid.side, i);
    const struct point fine = point_at(in->fine.grid.side, coarse.at[0] << (axis == 0),
                                       coarse.at[1] << (axis == 1), coarse.at[2] << (axis == 2));
    const int at = on_axis(fine.at, axis);
    const int stride = index_of(in->fine.grid.side, axis == 0, axis == 1, axis == 2);

    struct line line = EMPTY;
    line.axis = axis;
    FOR_UNROLLED(int k = -2; k <= 2; k++)
        line.index[k + 2] = fine.index + stride * (at + k < 0       ? k + side
                                                   : at + k >= side ? k - side
                                                                    : k);
    line.coarse_down = move_along(&coarse, axis, -1);
    line.odd[0] = at > 0 || side % 2 == 0;
    line.odd[2] = at + 1 < side;
    line.weight[0] = in->weights.above[i + line.coarse_down];
    line.weight[1] = 1;
    line.weight[2] = in->weights.below[i];

    float sums[MOST_UNROLLED + 1] = EMPTY;
    FOR_FORWARD(k, &in->coarse) {
        int direction = CENTRE, fine_move = 0, cell = i;
        FOR_AXES(other) {
            const int step = other == axis ? 0 : direction_step(CENTRE + k, other);
            direction += step * direction_unit(other);
            fine_move += move_along(&fine, other, step);
            cell += move_along(&coarse, other, step);
        }
        const int step = direction_step(CENTRE + k, axis);
        FOR_UNROLLED(int along = -1; along <= 1; along++)
            if (along == step || (step == 0 && side == 2)) /* one point is its own neighbour */
                sums[k] += coarse_coupling(in, &line, direction, fine_move, cell, along);
    }
    FOR_FORWARD(k, &in->coarse)
        in->coarse.couplings[in->coarse.slot[k] * in->coarse.pitch + i] = sums[k];
    return empty_row();
}
