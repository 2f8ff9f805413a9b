#include "generate/two_phase.h"

#include <math.h>

#include "generate/cells.h"
#include "generate/random.h"

/* A cell's coefficient, which is the inverse of its density. */
enum material { SOLID = 0, WATER = 1, AIR = 1000 };

/* The box is cut into this many compartments along each axis, and each holds one ball. */
enum { COMPARTMENTS = 4 };

/* Like sin(2 pi t), but made of parabolas, which round alike in every C library. */
static double wave(double t)
{
    const double u = 2 * (t - floor(t)) - 1;
    return -4 * u * (1 - fabs(u));
}

/* Water lies under a wavy surface. Every other ball is solid, and the rest are bubbles or drops. */
static enum material material_at(const struct problem *problem, const int64_t at[3])
{
    double point[3], inside[3];
    int compartment = 0, parity = 0;
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = ((double)at[axis] + 0.5) / (double)problem->sides[axis];
        const double place = COMPARTMENTS * point[axis] + (axis == 1 ? 0.5 : 0); /* over the seam */
        inside[axis] = place - floor(place);
        compartment = COMPARTMENTS * compartment + (int)place % COMPARTMENTS;
        parity += (int)place;
    }

    const double radius = 0.28 + 0.12 * uniform(4 * compartment + 3);
    double squared_distance = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double centre = 0.45 + 0.1 * uniform(4 * compartment + axis);
        squared_distance += (inside[axis] - centre) * (inside[axis] - centre);
    }
    const bool in_ball = squared_distance < radius * radius;
    if (in_ball && parity % 2)
        return SOLID;
    const bool submerged = point[2] < 0.5 + 0.06 * wave(1.5 * point[0]) + 0.04 * wave(2 * point[1]);
    return submerged != in_ball ? WATER : AIR;
}

void two_phase_row(const struct problem *problem, int64_t i, struct term *row)
{
    const int64_t *sides = problem->sides;
    const int64_t strides[3] = {1, sides[0], sides[0] * sides[1]};
    const struct {
        int axis;
        int64_t step;
    } faces[TWO_PHASE_TERMS / 2] = {{0, 1}, {1, 1}, {1, sides[1] - 1}, {2, 1}};
    const int middle = TWO_PHASE_TERMS / 2;
    int64_t at[3];
    locate(problem, i, at);
    const enum material own = material_at(problem, at);

    double diagonal = 0;
    for (int k = 0; k < middle; k++)
        for (int sign = -1; sign <= 1; sign += 2) {
            const int axis = faces[k].axis;
            const int64_t step = sign * faces[k].step;
            int64_t beyond[3] = {at[0], at[1], at[2]};
            beyond[axis] += step;
            const bool open = own != SOLID && beyond[axis] >= 0 && beyond[axis] < sides[axis];
            const double face = open ? harmonic_mean(own, material_at(problem, beyond)) : 0;
            row[middle + sign * (k + 1)] = (struct term){i + step * strides[axis], -face};
            diagonal += face;
        }
    row[middle] = (struct term){i, own == SOLID ? 1 : diagonal};
}

void two_phase_balance(const struct problem *problem, double *b)
{
#pragma omp parallel for
    for (int64_t i = 0; i < problem->n; i++) {
        int64_t at[3];
        locate(problem, i, at);
        if (material_at(problem, at) == SOLID)
            b[i] = 0;
    }
    long double sum = 0;
    int64_t fluid_cells = 0;
    for (int64_t i = 0; i < problem->n; i++) {
        sum += b[i];
        fluid_cells += b[i] != 0;
    }
    const double mean = (double)(sum / fluid_cells);
    for (int64_t i = 0; i < problem->n; i++)
        b[i] -= b[i] != 0 ? mean : 0;
}
