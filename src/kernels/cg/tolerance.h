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

/* And meets the caller's only because known or stiff rows swell |b|. */
ROW bool misses_own_tolerance(const struct cg_state *s)
{
    const bool misses = s->best_norm > s->own_tolerance ||
                        joined(s->best_norm, s->accepted.null_norm) > s->own_allowed;
    return misses && meets_callers_tolerance(s);
}

ROW bool is_swamped(const struct cg_state *s)
{
    return s->soft_b_norm < SWAMPED * s->b_norm;
}

ROW void choose_own_tolerance(struct cg_state *s)
{
    const double atol = scaled(s->atol, s->b.scale);
    const double in_range = is_swamped(s) ? s->soft_b_norm : s->b_norm;
    s->own_allowed = larger(s->rtol * joined(s->b_norm, s->imbalance), atol);
    s->own_tolerance = larger(s->rtol * larger(in_range, LEAST_IN_RANGE * s->imbalance), atol);
}

/* What is left of `allowed` beside an orthogonal piece. One that is too large alone sets no limit.
 */
ROW double room_beside(double taken, double allowed)
{
    const double share = taken / allowed;
    return taken == 0  ? allowed
           : share < 1 ? JOINING_MARGIN * allowed * sqrt((1 - share) * (1 + share))
                       : (double)INFINITY;
}

ROW void choose_tolerance(struct cg_state *s)
{
    const double whole = room_beside(irreducible_norm(s, &s->accepted), s->allowed);
    const double own = room_beside(s->accepted.null_norm, s->own_allowed);
    s->tolerance = smaller(scaled(whole, s->from_whole), smaller(own, s->own_tolerance));
}
