/* Multigrid's levels, all in float, and the inputs of its kernels. */
#ifndef KERNELS_INPUTS_MULTIGRID_H
#define KERNELS_INPUTS_MULTIGRID_H

#include "kernels/inputs/matrix.h"

/* A direction in the 3 x 3 x 3 box is CENTRE + dx + 3 dy + 9 dz. Those above CENTRE are forward. */
enum { AXES = 3, CENTRE = 13, DIRECTIONS = 27 };

CONSTANT int direction_unit(int axis)
{
    return axis == 0 ? 1 : axis == 1 ? 3 : 9;
}

CONSTANT int direction_step(int direction, int axis)
{
    return direction / direction_unit(axis) % 3 - 1;
}

/* x varies fastest. Kernels take every axis to wrap round; where one does not, the couplings and
 * weights across its ends are zero. */
struct grid {
    int side[AXES];
    bool periodic[AXES];
};

/* (Ax)_i = row_sums_i x_i + sum of c_ij (x_i - x_j). Keeping row sums instead of the diagonal
 * keeps a singular matrix exactly singular in float. A point with no couplings is solved where it
 * is, and takes no part in coarser levels. */
struct stencil {
    struct shape shape;
    struct grid grid;
    int n;
    int count; /* of forward directions; a backward coupling is the neighbour's forward one */
    int offset[MOST_UNROLLED];
    int8_t step[MOST_UNROLLED][AXES];
    int8_t slot[MOST_UNROLLED + 1]; /* of direction CENTRE + k, or -1 */
    int64_t pitch;
    float *couplings; /* c = -A(i, j) for slot k is couplings[k * pitch + i] */
    float *row_sums;
};

/* What FIT_GRID marks, after the DIRECTIONS that it saw. */
enum { FIT_WRAPS = DIRECTIONS, FIT_FAILED = FIT_WRAPS + AXES, FIT_MARKS };

struct finest {
    struct matrix a;
    struct stencil stencil;
    uint8_t *marks;
    struct power scale;
};

struct smoothing {
    struct stencil a;
    const float *b, *x;
    const float *scale; /* 1 / (d + sum |c|), negated at points with no couplings */
    float weight;
    const double *sums; /* of SUM_COUPLED */
};

/* The totals of SURVEY_LEVEL, after each axis's strength. */
enum { LEVEL_COUPLED = AXES, LEVEL_LEAKS };

/* Halving one axis keeps its even points. The odd point after coarse point I takes below[I] of
 * that point and above[I] of the next. */
struct weights {
    float *below, *above;
};

struct halving {
    struct stencil fine, coarse;
    int axis;
    struct weights weights;
    float *diagonal, *deficit; /* at fine points: A(i, i), and 1 less the sum of the weights */
};

/* Halvings of the axes in `axes`, a bit for each, in the order x, y, z. */
struct transfer {
    struct shape shape;
    int axes;
    int fine[AXES], coarse[AXES];
    struct weights weights[AXES];
    const float *from;
    float *to;
};

/* The reciprocals of the roots of Chebyshev's polynomial of degree 2 on [0.18, 1]. */
#define FIRST_WEIGHT (1 / 0.88F)
#define SECOND_WEIGHT (1 / 0.30F)

#endif
