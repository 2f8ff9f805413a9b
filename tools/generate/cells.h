/* What the problems on grids share. */
#pragma once

#include "generate/problems.h"

static inline void locate(const struct problem *problem, int64_t cell, int64_t at[3])
{
    at[0] = cell % problem->sides[0];
    at[1] = cell / problem->sides[0] % problem->sides[1];
    at[2] = cell / problem->sides[0] / problem->sides[1];
}

/* The coefficient on the face between two cells. */
static inline double harmonic_mean(double a, double b)
{
    return 2 * a * b / (a + b);
}
