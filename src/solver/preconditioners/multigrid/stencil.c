/* Laying out a level's matrix. */
#include "solver/preconditioners/multigrid/multigrid.h"

/* Padding a shorter line would cost more than it saves. */
enum { SHORTEST_PADDED = 16 };

bool may_be_padded(const struct grid *grid)
{
    return grid->side[X_AXIS] >= SHORTEST_PADDED;
}

static struct grid with_line(struct grid grid, int line)
{
    grid.line = line;
    grid.by_line = divisor_of(line);
    grid.by_lines = divisor_of(grid.side[Y_AXIS]);
    return grid;
}

struct grid unpadded(struct grid sides)
{
    return with_line(sides, sides.side[X_AXIS]);
}

struct grid padded(struct grid sides)
{
    const int side = sides.side[X_AXIS];
    return with_line(sides, may_be_padded(&sides) ? (side + QUAD - 1) / QUAD * QUAD : side);
}

struct stencil make_stencil(struct arena *arena, struct grid grid, direction_set directions,
                            int width)
{
    struct stencil a = {.grid = grid, .n = points_of(&grid), .directions = directions};
    for (int axis = 0; axis < AXES; axis++)
        a.wraps |= grid.periodic[axis];
    for (int direction = CENTRE + 1; direction < DIRECTIONS; direction++) {
        if (!has_direction(directions, direction))
            continue;
        int8_t *step = a.step[a.count];
        for (int axis = 0; axis < AXES; axis++)
            step[axis] = (int8_t)direction_step(direction, axis);
        a.offset[a.count++] =
            step[X_AXIS] + grid.line * (step[Y_AXIS] + grid.side[Y_AXIS] * step[Z_AXIS]);
    }
    a.shape = (struct shape){a.n, F32, a.count | width, .row_cost = 2 * a.count + 1};
    a.pitch = pitch_for(a.n);

    const int64_t bytes = a.pitch * (int64_t)entry_size(width);
    char *entries = arena_alloc(arena, a.count + 1, bytes);
    a.couplings = entries;
    a.row_sums = entries ? entries + a.count * bytes : NULL;
    return a;
}

void take_scale(struct arena *arena, struct stencil *a)
{
    a->scale = arena_alloc(arena, a->n, entry_size(width_of(a)));
}
