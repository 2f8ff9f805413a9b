/* What a solve is held to, and how near it is. */
#pragma once

#include "kernels/cg/state.h"

/* Where b lies nearly all in the null space, rounding is much of the rest. */
#define LEAST_IN_RANGE 0x1p-20

/* Below this share of |b| outside the stiff rows, a tolerance on |b| says little of the others. */
#define SWAMPED 0x1p-10

/* Keeps the rounding of a joined norm from tipping it over the tolerance. */
#define JOINING_MARGIN (1 - 0x1p-20)

/* The part of a residual that lies in A's range, if CG sees this norm. */
ROW double range_norm(double norm, const struct quality *x)
{
    return x->left_norm > 0 ? sqrt(larger(norm - x->left_norm, 0) * (norm + x->left_norm)) : norm;
}

/* The caller's residual, in the whole system's units. */
ROW double whole_norm(const struct cg_state *s, double norm, const struct quality *x)
{
    const double unknown_rows = joined(range_norm(norm, x), x->means_norm);
    return joined(scaled_size(unknown_rows, s->to_whole), s->known_norm);
}

ROW double best_whole_norm(const struct cg_state *s)
{
    return whole_norm(s, s->best_norm, &s->accepted);
}

ROW bool meets_callers_tolerance(const struct cg_state *s)
{
    return best_whole_norm(s) <= s->allowed;
}

/* And meets the caller's only because known or stiff rows swell |b|. */
ROW bool misses_own_tolerance(const struct cg_state *s)
{
    const bool misses = s->best_norm > s->own_tolerance ||
                        joined(s->best_norm, s->accepted.null_norm) > s->own_allowed;
    return misses && meets_callers_tolerance(s);
}

/* The most that the residual's means may come to, in the solve's units. */
ROW double allowed_imbalance(const struct cg_state *s)
{
    return smaller(s->own_allowed, scaled(s->allowed, s->from_whole));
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

/* What is left of `allowed` beside another piece. One that is too large alone sets no limit. */
ROW double room_beside(double taken, double allowed, bool orthogonal)
{
    const double share = taken / allowed;
    const double room = orthogonal ? sqrt((1 - share) * (1 + share)) : 1 - share;
    return taken == 0 ? allowed : share < 1 ? JOINING_MARGIN * room * allowed : (double)INFINITY;
}

ROW void choose_tolerance(struct cg_state *s)
{
    const double null = s->accepted.null_norm;
    const bool orthogonal = s->excuses == 0; /* no part is literal */
    const double taken = joined(s->known_norm, scaled_size(null, s->to_whole));
    const double whole = scaled(room_beside(taken, s->allowed, orthogonal), s->from_whole);
    s->tolerance =
        smaller(smaller(whole, room_beside(null, s->own_allowed, orthogonal)), s->own_tolerance);
}
