/* Finding one's way on a grid, and a point's couplings in a stencil. */
#pragma once

#include "kernels/multigrid/storage.h"

#define FOR_AXES(axis) FOR_UNROLLED(int axis = 0; axis < AXES; axis++)

struct point {
    int index;
    int at[AXES];
    int up[AXES], down[AXES]; /* what a step along each axis adds to the index, wrapping round */
};

ROW int index_of(const struct grid *grid, int x, int y, int z)
{
    return x + grid->line * (y + grid->side[Y_AXIS] * z);
}

/* In an INNER form, the point is neither padding nor at an end of its line. */
ROW bool is_padding(const struct grid *grid, const struct point *point, int form)
{
    return !(form & INNER) && point->at[X_AXIS] >= grid->side[X_AXIS];
}

ROW bool is_first(const struct point *point, int axis, int form)
{
    return !(axis == X_AXIS && (form & INNER)) && point->at[axis] == 0;
}

ROW bool is_last(const struct grid *grid, const struct point *point, int axis, int form)
{
    return !(axis == X_AXIS && (form & INNER)) && point->at[axis] == grid->side[axis] - 1;
}

ROW bool is_wall(const struct grid *grid, const struct point *point, int axis, int form)
{
    return !grid->periodic[axis] &
           (is_first(point, axis, form) != is_last(grid, point, axis, form));
}

/* A point of the padding is its own neighbour along x. */
ROW struct point point_at(const struct grid *grid, int x, int y, int z, int form)
{
    struct point point = {index_of(grid, x, y, z), {x, y, z}, {0, 0, 0}, {0, 0, 0}};
    FOR_AXES(axis) {
        const int stride = axis == X_AXIS && is_padding(grid, &point, form)
                               ? 0
                               : index_of(grid, axis == X_AXIS, axis == Y_AXIS, axis == Z_AXIS);
        const int around = (grid->side[axis] - 1) * stride;
        point.up[axis] = is_last(grid, &point, axis, form) ? -around : stride;
        point.down[axis] = is_first(&point, axis, form) ? around : -stride;
    }
    return point;
}

ROW struct point point_of(const struct grid *grid, int i)
{
    const int line = divided(i, grid->by_line);
    const int z = divided(line, grid->by_lines);
    struct point point =
        point_at(grid, i - line * grid->line, line - z * grid->side[Y_AXIS], z, ANY);
    point.index = i;
    return point;
}

ROW int move_along(const struct point *point, int axis, int step)
{
    return step > 0 ? point->up[axis] : step < 0 ? point->down[axis] : 0;
}

ROW int neighbour(const struct point *point, int direction)
{
    int index = point->index;
    FOR_AXES(axis)
        index += move_along(point, axis, direction_step(direction, axis));
    return index;
}

/* Over all the neighbours in ascending order, which is that of every sum over them. */
#define FOR_LINKS(slot, sign, stencil, form)                                                      \
    FOR_UNROLLED(int sign = -1; sign <= 1; sign += 2)                                             \
        FOR_UNROLLED(int slot = sign > 0 ? 0 : MOST_UNROLLED - 1, left = MOST_UNROLLED; left > 0; \
                     slot += sign, left--)                                                        \
            if (slot < (((form)&UNROLLED_BITS) ? (form)&UNROLLED_BITS : (stencil)->count))

/* The same where a CPU finds its way, which it does too seldom for unrolling to pay. */
#ifdef __CUDACC__
#define WAY_FINDING ROW
#define FOR_WAYS FOR_LINKS
#else
#define WAY_FINDING static __attribute__((noinline, unused))
#define FOR_WAYS(slot, sign, stencil, form)   \
    for (int sign = -1; sign <= 1; sign += 2) \
        for (int slot = 0; slot < (stencil)->count; slot++)
#endif

ROW int neighbour_in(const struct stencil *a, const struct point *point, int slot, int sign)
{
    int index = point->index;
    FOR_AXES(axis)
        index += move_along(point, axis, sign * a->step[slot][axis]);
    return index;
}

/* A run is a series of rows whose neighbours all lie at the same offsets, such as the inside of a
 * line. A row function gets the run, and the number k of its row within it. So a CPU finds its way
 * once for each run, and the rest vectorises. On a GPU each row is a run. */
struct run {
    struct point from;
    int first, end;               /* the values of k */
    int linked[2][MOST_UNROLLED]; /* on a stencil: the neighbours behind and ahead, by slots */
};

ROW void run_in_line(struct run *run, const struct grid *grid, int columns, int i, int form)
{
    run->from = point_of(grid, form & COLUMNS ? i / columns : i);
    const int x = run->from.at[X_AXIS], last = grid->side[X_AXIS] - 1;
    run->first = form & COLUMNS ? i % columns : 0;
    run->end = form & COLUMNS ? columns : x > 0 && x < last ? last - x : 1;
}

/* Without a periodic axis, fixed offsets will do, round the ends of the array. A run then spans
 * many lines, and a GPU never works out the coordinates. */
WAY_FINDING void run_in_stencil(struct run *run, const struct stencil *a, int columns, int i,
                                int form)
{
    run_in_line(run, &a->grid, columns, i, form);
    const int index = run->from.index;
    if (a->wraps) {
        FOR_WAYS(slot, sign, a, form)
            run->linked[sign > 0][slot] = neighbour_in(a, &run->from, slot, sign);
        return;
    }
    int end = a->n;
    FOR_WAYS(slot, sign, a, form) {
        const int ahead = sign > 0 ? a->offset[slot] : a->n - a->offset[slot];
        const int turn = a->n - ahead;
        run->linked[sign > 0][slot] = index < turn ? index + ahead : index - turn;
        end = index < turn && turn < end ? turn : end;
    }
    run->end = form & COLUMNS ? columns : end - index;
}

struct link {
    int to;
    float coupling;
};

ROW struct link link_of(const struct stencil *a, const struct run *run, int k, int slot, int sign,
                        int form)
{
    const int to = run->linked[sign > 0][slot];
    const struct link link = {
        to, entry_at(a->couplings, slot * a->pitch + (sign > 0 ? run->from.index : to), k, form)};
    return link;
}
