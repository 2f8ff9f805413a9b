/* The convergence history as an SVG picture. It holds none of the user's text. */
#pragma once

#include <stdio.h>

#include "cgsolve_io.h"

/* How every plot begins, which tells ours from a stranger's file. */
#define PLOT_SIGNATURE "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"cgsolve\""

/* `tolerances` has one entry for each right-hand side. */
void draw_history(FILE *svg, const cgsolve_solution *solution, const double *tolerances);
