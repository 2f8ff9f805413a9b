/* A grid, and the matrix of one level on it. */
#pragma once

#include "kernels/matrix/matrix.h"
#include "kernels/runtime/divisor.h"

/* A direction in the 3 x 3 x 3 box is CENTRE + dx + 3 dy + 9 dz. Those above CENTRE are forward. */
enum { X_AXIS, Y_AXIS, Z_AXIS, AXES };
enum { CENTRE = 13, DIRECTIONS = 27 };

CONSTANT int direction_unit(int axis)
{
    return axis == X_AXIS ? 1 : axis == Y_AXIS ? 3 : 9;
}

CONSTANT int direction_step(int direction, int axis)
{
    return direction / direction_unit(axis) % 3 - 1;
}

/* A set of directions has bit k for both CENTRE + k and its opposite. */
typedef unsigned direction_set;
enum {
    STAR_2D = 1 << 1 | 1 << 9,
    STAR_3D = STAR_2D | 1 << 3,
    BOX_2D = STAR_2D | 1 << 8 | 1 << 10,
    STAR_HALVED_IN_Z = STAR_3D | BOX_2D | 1 << 6 | 1 << 12,
    BOX_3D = (1 << (CENTRE + 1)) - 2
};

CONSTANT int distance_from_centre(int direction)
{
    return direction > CENTRE ? direction - CENTRE : CENTRE - direction;
}

CONSTANT bool has_direction(direction_set set, int direction)
{
    return set >> distance_from_centre(direction) & 1;
}

/* The forward directions of a set are numbered in their order. */
CONSTANT int slot_of(direction_set set, int direction)
{
    const unsigned before = set & ((1U << distance_from_centre(direction)) - 1);
    return (int)((before * 0x200040008001ULL & 0x111111111111111ULL) % 15); /* its count of bits */
}

/* The usual set with this many forward directions. */
CONSTANT direction_set usual_directions(int count)
{
    return count == 2    ? STAR_2D
           : count == 3  ? STAR_3D
           : count == 4  ? BOX_2D
           : count == 7  ? STAR_HALVED_IN_Z
           : count == 13 ? BOX_3D
                         : 0;
}

/* After halving, a point couples to all three points along the axis wherever it coupled to one. */
CONSTANT direction_set halved_directions(direction_set fine, int axis)
{
    direction_set coarse = 0;
    FOR_UNROLLED(int direction = CENTRE; direction < DIRECTIONS; direction++)
        FOR_UNROLLED(int step = -1; step <= 1; step++)
            if (direction == CENTRE || has_direction(fine, direction))
                coarse |= 1U << distance_from_centre(direction +
                                                     direction_unit(axis) *
                                                         (step - direction_step(direction, axis)));
    return coarse & ~1U;
}

/* x varies fastest and z slowest, so a grid in two dimensions has one point along y. Kernels take
 * every axis to wrap round; where one does not, the couplings and weights across its ends are
 * zero. */
struct grid {
    int side[AXES];
    bool periodic[AXES];
    int line; /* the points along x, with any empty ones that pad it */
    struct divisor by_line, by_lines;
};

CONSTANT int points_of(const struct grid *grid)
{
    return grid->line * grid->side[Y_AXIS] * grid->side[Z_AXIS];
}

/* Lines are padded to whole quads, which a GPU loads at once. */
enum { QUAD = 4 };

/* Flags of the forms, whose count is that of the forward directions. */
enum {
    NARROW = OWN_FLAG,      /* entries are bfloat16 and weights bytes, not float and 16 bits */
    COLUMNS = OWN_FLAG << 1 /* a vector has many columns, and a row is one of a point's values */
};

#define COUNTS(F, flags) F(flags) F(2 | flags) F(3 | flags) F(4 | flags) F(7 | flags) F(13 | flags)
#define STENCIL_FORMS(F) COUNTS(F, 0) COUNTS(F, NARROW)

/* Of an entry, and of a pair of weights. */
CONSTANT size_t entry_size(int form)
{
    return form & NARROW ? sizeof(uint16_t) : sizeof(float);
}

/* Where planes repeat, this is the first whose rows and whose neighbours' scales are all alike. */
enum { MODEL_PLANE = 3 };

/* (Ax)_i = row_sums_i x_i + sum of c_ij (x_i - x_j). Keeping row sums instead of the diagonal
 * keeps a singular matrix exactly singular, however its entries are rounded. */
struct stencil {
    struct shape shape; /* of a step over all its points */
    struct grid grid;
    int n;
    bool wraps;         /* some axis is periodic */
    bool sums_at_walls; /* the row sums of all other points are zero */
    bool repeats;       /* all its planes are equal, but for the first and the last */
    direction_set directions;
    int count; /* of forward directions; a backward coupling is the neighbour's forward one */
    int offset[MOST_UNROLLED];
    int8_t step[MOST_UNROLLED][AXES];
    int64_t pitch;
    void *couplings; /* c = -A(i, j) for slot k is couplings[k * pitch + i] */
    void *row_sums;
    /* The smoother's 1 / (d + sum |c|). It is negated at a point with no couplings that is solved
     * where it is, and so takes no part in coarser levels. */
    void *scale;
};
