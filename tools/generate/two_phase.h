/* The pressure of a flow of water and air around solids, in a box that is periodic along y and
 * closed otherwise. */
#pragma once

#include "generate/problems.h"

enum {
    TWO_PHASE_TERMS = 9,    /* a star of seven, and two across the periodic seam */
    TWO_PHASE_SMALLEST = 16 /* on coarser grids the solids could touch, and shut fluid in */
};

void two_phase_row(const struct problem *problem, int64_t i, struct term *row);

/* Makes b consistent: zero in the solids, and with no mean over the fluid. */
void two_phase_balance(const struct problem *problem, double *b);
