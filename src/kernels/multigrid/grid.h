/* Finding one's way on a grid, and a point's couplings in a stencil. */
#pragma once

#include "kernels/multigrid/kernels.h"
#include "kernels/runtime/row.h"

#define FOR_AXES(axis) FOR_UNROLLED(int axis = 0; axis < AXES; axis++)

struct point {
    int index;
    int at[AXES];
    int up[AXES], down[AXES]; /* what a step along each axis adds to the index, wrapping round */
};

ROW int index_of(const int *side, int x, int y, int z)
{
    return x + side[0] * (y + side[1] * z);
}

ROW struct point point_at(const int *side, int x, int y, int z)
{
    struct point point = {index_of(side, x, y, z), {x, y, z}, {0, 0, 0}, {0, 0, 0}};
    int stride = 1;
    FOR_AXES(axis) {
        const int around = (side[axis] - 1) * stride;
        point.up[axis] = point.at[axis] == side[axis] - 1 ? -around : stride;
        point.down[axis] = point.at[axis] == 0 ? around : -stride;
        stride *= side[axis];
    }
    return point;
}

ROW struct point point_of(const int *side, int i)
{
    const int line = (int)((unsigned)i / (unsigned)side[0]);
    const int z = (int)((unsigned)line / (unsigned)side[1]);
    struct point point = point_at(side, i - line * side[0], line - z * side[1], z);
    point.index = i;
    return point;
}

/* values[axis], without the indexing that would move a GPU's registers into memory. */
ROW int on_axis(const int *values, int axis)
{
    return axis == 0 ? values[0] : axis == 1 ? values[1] : values[2];
}

ROW int move_along(const struct point *point, int axis, int step)
{
    return step > 0 ? on_axis(point->up, axis) : step < 0 ? on_axis(point->down, axis) : 0;
}

ROW int neighbour(const struct point *point, const int8_t *step, int sign)
{
    int index = point->index;
    FOR_AXES(axis)
        index += move_along(point, axis, sign * step[axis]);
    return index;
}

/* The two neighbours of a point in one slot, and its couplings to them. */
struct link {
    int ahead, behind;
    float forward, backward;
};

/* Without a periodic axis the offsets are fixed, and the coordinates are never worked out. */
ROW struct link link_of(const struct stencil *a, const struct point *point, int k, int form)
{
    const int i = point->index, offset = a->offset[k];
    const float *couplings = a->couplings + k * a->pitch;
    const bool has_behind = form == WRAPPED || within(i, -offset, a->n, form);
    struct link link = {within(i, offset, a->n, form) ? i + offset : i, has_behind ? i - offset : i,
                        couplings[i], 0};
    if (form == WRAPPED) {
        link.ahead = neighbour(point, a->step[k], 1);
        link.behind = neighbour(point, a->step[k], -1);
    }
    link.backward = has_behind ? couplings[link.behind] : 0;
    return link;
}

#define FOR_SLOTS(k, stencil, form)                 \
    FOR_UNROLLED(int k = 0; k < MOST_UNROLLED; k++) \
        if (k < (((form)&UNROLLED_BITS) ? (form) : (stencil)->count))

/* Over the directions CENTRE + k that the stencil has. */
#define FOR_FORWARD(k, stencil)                      \
    FOR_UNROLLED(int k = 1; k <= MOST_UNROLLED; k++) \
        if ((stencil)->slot[k] >= 0)
