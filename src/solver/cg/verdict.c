#include "solver/cg/verdict.h"

/* Shares of |b|. The first is what rounding in the making of b can explain. Above the second, a
 * stagnated solve has gained so few digits that the system itself is suspect. */
#define ROUNDING_LEVEL 0x1p-40
#define FAR_FROM_SOLVED 0x1p-20

/* The mean of b must leave this many times the tolerance before it gets the blame. */
#define CLEARLY_UNBALANCED 2

/* Another restart is worth trying if the last left less than this share of the true residual. Float
 * is given up sooner, for double is there to take over. */
#define F64_HEADWAY 0.9
#define F32_HEADWAY 0.5

/* A restart aims to divide the residual by at least the first, to leave room for rounding. Its aim
 * is at most the second beyond what the last one really gained, or it would iterate on noise. */
#define LEAST_AIM 4
#define MOST_STRETCH 64

/* Retracing costs the iterations again, so the lowest residual must be this far below the best. */
#define WORTH_RETRACING 64

/* The floor is only an estimate, and luck can gain about this factor beside it. */
#define NEAR 4

/* Below this share of |b| in the rows that are not stiff, the tolerance says little about them. */
#define SWAMPED 0x1p-10

/* x is doubted if one Jacobi step would move an entry by more than this share of the largest, and
 * by this many times what the relative residual suggests. */
#define NOTICEABLE_CHANGE 0x1p-10
#define SUSPICIOUS_RATIO 0x1p10

static const char at_the_floor[] =
    "rounding keeps the tolerance out of reach; x is the best that was found";

static struct verdict finish(cgsolve_reason reason, const char *explanation)
{
    return (struct verdict){FINISH, .reason = reason, .explanation = explanation};
}

/* Where constants are in the null space, no x can take the mean out of the residual. */
static bool is_inconsistent(const struct cg_state *s, const struct circumstances *c)
{
    const double least = fabs(s->b_sum) / sqrt(c->n);
    return c->zero_row_sums &&
           least > larger(CLEARLY_UNBALANCED * s->tolerance, ROUNDING_LEVEL * s->b_norm);
}

static struct verdict failure(const struct cg_state *s, const struct circumstances *c)
{
    /* What is left of a b that lies in the range is rounding, which does not. */
    if (s->best_norm <= ROUNDING_LEVEL * s->b_norm)
        return finish(CGSOLVE_STAGNATED, at_the_floor);
    const bool inconsistent = is_inconsistent(s, c);
    if (c->found_indefinite || (s->stop == INDEFINITE && !inconsistent))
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
    if (s->best_norm > FAR_FROM_SOLVED * s->b_norm)
        return finish(CGSOLVE_STAGNATED,
                      "rounding keeps the tolerance far out of reach: the matrix is very "
                      "ill-conditioned, or singular with an inconsistent b");
    return finish(CGSOLVE_STAGNATED, at_the_floor);
}

/* `gain` is the share of the true residual that the last restart left. */
static double next_goal(const struct cg_state *s, double gain)
{
    return larger(smaller(s->tolerance, s->best_norm / LEAST_AIM),
                  s->best_norm * gain / MOST_STRETCH);
}

struct verdict verdict_on(const struct cg_state *s, const struct circumstances *c)
{
    if (s->best_norm <= s->tolerance)
        return finish(CGSOLVE_CONVERGED, "");
    if (c->interrupted)
        return finish(CGSOLVE_INTERRUPTED,
                      "the solve was stopped; x can serve as a starting guess");
    if (s->iterations >= s->max_iterations)
        return finish(CGSOLVE_ITERATION_LIMIT,
                      "the iterations allowed were not enough; x can serve as a starting guess");

    const double gain = s->best_norm / c->start_norm;
    const bool sound = s->stop == PASSED || s->stop == SINGULAR;
    if (sound && gain < (c->in_f32 ? F32_HEADWAY : F64_HEADWAY))
        return (struct verdict){RESTART, next_goal(s, gain)};

    /* In a null space the iterates pass by their best and then blow up. No copy of it was kept,
     * for that would slow every solve, but the same steps give the same bits again. */
    const double lowest = scaled(s->lowest_norm, s->r_out);
    const bool blew_up = s->stop == SINGULAR || s->stop == INDEFINITE;
    if (blew_up && s->skip_accept && !c->retraced && lowest < s->best_norm / WORTH_RETRACING)
        return (struct verdict){RETRACE, lowest};

    if (c->in_f32)
        return (struct verdict){FALL_BACK, next_goal(s, 0)};
    if (!c->has_fallback || is_inconsistent(s, c))
        return failure(s, c);

    /* Once double precision itself is the limit, another preconditioner can gain only by luck. */
    const bool at_floor = s->best_norm <= NEAR * s->accepted.floor;
    if (!at_floor)
        return (struct verdict){START_OVER};
    if (s->best_norm <= NEAR * s->tolerance)
        return (struct verdict){FALL_BACK, next_goal(s, 0)};
    return failure(s, c);
}

uint32_t warnings_on(const struct cg_state *s, cgsolve_reason reason)
{
    const double expected = larger(NOTICEABLE_CHANGE, SUSPICIOUS_RATIO * relative_residual(s));
    const bool inaccurate = reason == CGSOLVE_CONVERGED && s->accepted.roughness > expected;
    return (s->soft_b_norm < SWAMPED * s->b_norm ? CGSOLVE_SWAMPED_RHS : 0) |
           (inaccurate ? CGSOLVE_INACCURATE_SOLUTION : 0);
}
