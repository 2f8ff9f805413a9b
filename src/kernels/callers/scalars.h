/* Nothing is known of the size of what the caller's code gives, or of its sign. Its first answer
 * shows both, and a power of two then brings it and the later ones near 1. */
#pragma once

#include "kernels/callers/kernels.h"
#include "kernels/cg/restart_scalars.h"

ROW int exponent_of_output(const double *totals)
{
    return totals[LARGEST_OUT] > 0 ? exponent_of(totals[LARGEST_OUT]) : 0;
}

/* M may be negative only if A is, which a matrix-free A has yet to show. */
ROW void choose_z_units(struct cg_state *s, const double *totals)
{
    const bool negative = totals[IN_DOT_OUT] < 0 && (s->matrix_sign < 0 || !s->has_q_units);
    s->z_in = power_of_two(negative ? -1 : 1, -exponent_of_output(totals));
    s->has_z_units = 1;
}

/* The best x is held in the caller's units, so those of the solve may change under it. */
ROW void choose_q_units(struct cg_state *s, const double *totals)
{
    s->matrix_sign = totals[IN_DOT_OUT] < 0 ? -1 : 1;
    s->matrix_exponent = exponent_of_output(totals);
    s->q_in = power_of_two(s->matrix_sign, -s->matrix_exponent);
    s->has_q_units = 1;
    choose_x_units(s);
    if (s->z_in.first < 0 && s->matrix_sign > 0)
        end_restart(s, BROKE_DOWN);
}
