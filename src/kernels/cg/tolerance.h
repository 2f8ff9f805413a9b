/* What a solve is held to, and how near it is. */
#pragma once

#include "kernels/cg/state.h"

/* Where b lies nearly all in the null space, rounding is much of the rest. */
#define LEAST_IN_RANGE 0x1p-20

/* Below this share of |b| outside the stiff rows, a tolerance on |b| says little of the others. */
#define SWAMPED 0x1p-10

/* Keeps the rounding of a joined norm from tipping it over the tolerance. */
#define JOINING_MARGIN (1 - 0x1p-20)

/* The pieces of a residual that no iteration can lower, in the whole system's units. */
ROW double irreducible_norm(const struct cg_state *s, const struct quality *x)
{
    return joined(s->known_norm, scaled_size(x->null_norm, s->to_whole));
}

/* The caller's residual, in those units, when the piece that CG sees has this norm. */
ROW double whole_norm(const struct cg_state *s, double norm)
{
    return joined(scaled_size(norm, s->to_whole), irreducible_norm(s, &s->accepted));
}

ROW bool meets_callers_tolerance(const struct cg_state *s)
{
    return whole_norm(s, s->best_norm) <= s->allowed;
}

ROW bool is_swamped(const struct cg_state *s)
{
    return s->soft_b_norm < SWAMPED * s->b_norm;
}

ROW void choose_own_tolerance(struct cg_state *s)
{
    const double in_range = larger(s->b_norm, LEAST_IN_RANGE * s->imbalance);
    const double norm = is_swamped(s) ? s->soft_b_norm : in_range;
    s->own_tolerance = larger(s->rtol * norm, scaled(s->atol, s->b.scale));
}

/* Leaves room for the irreducible pieces, unless they alone are too much. */
ROW void choose_tolerance(struct cg_state *s)
{
    const double taken = irreducible_norm(s, &s->accepted), share = taken / s->allowed;
    const double room = taken == 0 ? 1 : JOINING_MARGIN * sqrt((1 - share) * (1 + share));
    s->tolerance = s->own_tolerance;
    if (taken == 0 || share < 1)
        s->tolerance = smaller(scaled(room * s->allowed, s->from_whole), s->tolerance);
}
