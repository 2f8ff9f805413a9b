/* A solve is iterative refinement. Each restart, the first included, runs CG from zero on the true
 * residual of the best x, and then gets a verdict. kernels/cg/state.h describes the state `s`. */
#include "solver/cg/verdict.h"

/* Another restart is worth trying if the last left less than this share of the true residual. Float
 * is given up sooner, for double is there to take over. */
#define F64_HEADWAY 0.9
#define F32_HEADWAY 0.5

#define WORTH_RETRACING 64 /* the gain that repays running a restart's iterations again */
#define NEAR 4             /* about what luck in the rounding can gain, or cost */

static struct verdict finish(cgsolve_reason reason, const char *explanation);
static struct verdict failure(const struct cg_state *s, const struct circumstances *c);
static bool is_inconsistent(const struct cg_state *s, const struct circumstances *c);
static double next_goal(const struct cg_state *s, double share_left);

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

    const double share_left = s->best_norm / c->start_norm;
    const bool may_restart = s->stop == PASSED || s->stop == SINGULAR; /* rounding can cause that */
    if (may_restart && share_left < (c->in_f32 ? F32_HEADWAY : F64_HEADWAY))
        return (struct verdict){RESTART, next_goal(s, share_left)};

    /* In a null space the iterates pass by their best and then blow up. No copy of it was kept,
     * for that would slow every solve, but the same steps give the same bits again. */
    const double lowest = scaled(s->lowest_norm, s->r_out);
    const bool blew_up = s->stop == SINGULAR || s->stop == INDEFINITE, rejected = s->skip_accept;
    if (blew_up && rejected && !c->retraced && lowest < s->best_norm / WORTH_RETRACING)
        return (struct verdict){RETRACE, lowest};

    if (c->in_f32)
        return (struct verdict){FALL_BACK, next_goal(s, 0)}; /* to double */
    if (!c->has_fallback || is_inconsistent(s, c))
        return failure(s, c);
    const bool at_floor = s->best_norm <= NEAR * s->accepted.floor;
    if (!at_floor)
        return (struct verdict){START_OVER}; /* with Jacobi: rounding is not at fault, so M is */
    if (s->best_norm <= NEAR * s->tolerance)
        return (struct verdict){FALL_BACK, next_goal(s, 0)}; /* to Jacobi, which may be luckier */
    return failure(s, c);
}

static struct verdict finish(cgsolve_reason reason, const char *explanation)
{
    return (struct verdict){FINISH, .reason = reason, .explanation = explanation};
}

#define LEAST_AIM 4     /* a restart divides the residual by this, to leave room for rounding */
#define MOST_STRETCH 64 /* aiming further beyond the last one's gain would iterate on noise */

/* `share_left` is what the last restart left of the true residual, or 0 if that is no guide. */
static double next_goal(const struct cg_state *s, double share_left)
{
    return larger(smaller(s->tolerance, s->best_norm / LEAST_AIM),
                  s->best_norm * share_left / MOST_STRETCH);
}

#define ROUNDING_LEVEL 0x1p-40  /* the share of |b| that rounding in the making of b can explain */
#define FAR_FROM_SOLVED 0x1p-20 /* with more of |b| left, the system itself is suspect */
#define CLEARLY_UNBALANCED 2    /* b's mean gets the blame if it leaves this many tolerances */

/* Where constants are in the null space, no x can take the mean out of the residual. */
static bool is_inconsistent(const struct cg_state *s, const struct circumstances *c)
{
    const double least = fabs(s->b_sum) / sqrt(c->n);
    return c->zero_row_sums &&
           least > larger(CLEARLY_UNBALANCED * s->tolerance, ROUNDING_LEVEL * s->b_norm);
}

static const char at_the_floor[] =
    "rounding keeps the tolerance out of reach; x is the best that was found";

static struct verdict failure(const struct cg_state *s, const struct circumstances *c)
{
    /* So small a residual may lie outside A's range by rounding, and a breakdown proves nothing. */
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

/* Below this share of |b| in the rows that are not stiff, the tolerance says little about them. */
#define SWAMPED 0x1p-10

/* x is doubted if one Jacobi step would move an entry by more than this share of the largest, and
 * by this many times what the relative residual suggests. */
#define NOTICEABLE_CHANGE 0x1p-10
#define SUSPICIOUS_RATIO 0x1p10

uint32_t warnings_on(const struct cg_state *s, cgsolve_reason reason)
{
    const double expected = larger(NOTICEABLE_CHANGE, SUSPICIOUS_RATIO * relative_residual(s));
    const bool inaccurate = reason == CGSOLVE_CONVERGED && s->accepted.jacobi_change > expected;
    return (s->soft_b_norm < SWAMPED * s->b_norm ? CGSOLVE_SWAMPED_RHS : 0) |
           (inaccurate ? CGSOLVE_INACCURATE_SOLUTION : 0);
}
