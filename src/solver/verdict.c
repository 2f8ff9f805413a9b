#include "solver/verdict.h"

static const char at_the_floor[] =
    "rounding keeps the tolerance out of reach; x is the best that was found";

static struct verdict finish(cgsolve_reason reason, const char *explanation)
{
    return (struct verdict){FINISH, .reason = reason, .explanation = explanation};
}

/* Where constants are in the null space, no x can take the mean out of the residual. */
static bool is_inconsistent(const struct cg_state *s, const struct round *round)
{
    const double least = fabs(s->b_sum) / sqrt(round->a->n);
    return round->a->closed && least > larger(2 * s->tolerance, 0x1p-40 * s->b_norm);
}

static struct verdict failure(const struct cg_state *s, const struct round *round)
{
    /* What is left of a b that lies in the range is rounding, which does not. */
    if (s->best_norm <= 0x1p-40 * s->b_norm)
        return finish(CGSOLVE_STAGNATED, at_the_floor);
    const bool inconsistent = is_inconsistent(s, round);
    if (round->found_indefinite || (s->stop == INDEFINITE && !inconsistent))
        return finish(CGSOLVE_NOT_POSITIVE_DEFINITE,
                      "the matrix is indefinite: it has eigenvalues of both signs, and conjugate "
                      "gradients needs a definite one");
    if (s->stop == SINGULAR || inconsistent)
        return finish(CGSOLVE_NOT_POSITIVE_DEFINITE,
                      "the matrix looks singular, and b inconsistent with it; with no fixed "
                      "boundary value, b must sum to zero");
    if (s->stop == BROKE_DOWN)
        return finish(CGSOLVE_NOT_POSITIVE_DEFINITE,
                      "the preconditioner is not positive: the matrix is indefinite, or singular "
                      "with an inconsistent b, or needs another preconditioner");
    if (s->stop == OVERFLOWED || !is_finite(s->checked_norm))
        return finish(CGSOLVE_OVERFLOW, "the solution lies beyond the range of double precision");
    if (s->stop == NO_HEADWAY)
        return finish(CGSOLVE_STAGNATED,
                      "the residual stopped falling: the matrix is singular with an inconsistent "
                      "b, or needs another preconditioner");
    if (s->best_norm > 0x1p-20 * s->b_norm)
        return finish(CGSOLVE_STAGNATED,
                      "rounding keeps the tolerance far out of reach: the matrix is very "
                      "ill-conditioned, or singular with an inconsistent b");
    return finish(CGSOLVE_STAGNATED, at_the_floor);
}

/* A restart aims below the tolerance, to leave room for rounding, but hardly further than the
 * last round really came. */
static double next_goal(const struct cg_state *s, double gain)
{
    return larger(smaller(s->tolerance, s->best_norm / 4), s->best_norm * gain / 64);
}

struct verdict verdict_on(const struct cg_state *s, const struct round *round)
{
    if (s->best_norm <= s->tolerance)
        return finish(CGSOLVE_CONVERGED, "");
    if (round->interrupted)
        return finish(CGSOLVE_INTERRUPTED,
                      "the solve was stopped; x can serve as a starting guess");
    if (s->iterations >= s->max_iterations)
        return finish(CGSOLVE_ITERATION_LIMIT,
                      "the iterations allowed were not enough; x can serve as a starting guess");

    const double gain = s->best_norm / round->start_norm;
    const bool sound = s->stop == PASSED || s->stop == SINGULAR;
    if (sound && gain < (round->single ? 0.5 : 0.9))
        return (struct verdict){RESTART, next_goal(s, gain)};

    /* In a null space the iterates pass by their best and then blow up. No copy of it was kept,
     * for that would slow every solve, but the same steps give the same bits again. */
    const double lowest = scaled(s->lowest_norm, s->r_out);
    const bool blew_up = s->stop == SINGULAR || s->stop == INDEFINITE;
    if (blew_up && s->skip_keep && !round->retraced && lowest < s->best_norm / 64)
        return (struct verdict){RETRACE, lowest};

    if (round->single)
        return (struct verdict){CHANGE_METHOD, next_goal(s, 0)};
    if (!round->can_change || is_inconsistent(s, round))
        return failure(s, round);

    /* Once double precision itself is the limit, another method can gain only by luck. */
    const bool at_floor = s->best_norm <= 4 * s->kept.floor;
    if (!at_floor)
        return (struct verdict){START_OVER};
    if (s->best_norm <= 4 * s->tolerance)
        return (struct verdict){CHANGE_METHOD, next_goal(s, 0)};
    return failure(s, round);
}
