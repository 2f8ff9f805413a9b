/* A solve is iterative refinement. Each restart, the first included, runs CG from zero on the true
 * residual of the best x, and then gets a verdict. kernels/cg/state.h describes the state `s`. */
#include "solver/cg/verdict.h"

#include "kernels/runtime/compensated.h"

/* Another restart is worth trying if the last left less than this share of the true residual. Float
 * is given up sooner, for double is there to take over. */
#define F64_HEADWAY 0.9
#define F32_HEADWAY 0.5

#define WORTH_RETRACING 64 /* the gain that repays running a restart's iterations again */
#define NEAR 4             /* about what luck in the rounding can gain, or cost */
#define LUCK_IN_ONE_ROW 64 /* over many rows it averages out */

const struct verdict converged_verdict = {FINISH, .reason = CGSOLVE_CONVERGED, ""};
const struct verdict floor_verdict = {
    FINISH, .reason = CGSOLVE_STAGNATED,
    "rounding keeps the tolerance out of reach; x is the best that was found"};
const struct verdict overflow_verdict = {FINISH, .reason = CGSOLVE_OVERFLOW,
                                         "the solution lies beyond the range of double precision"};

static struct verdict finish(cgsolve_reason reason, const char *explanation);
static bool must_stop(const struct cg_state *s, const struct circumstances *c);
static struct verdict stopped(const struct circumstances *c);
static struct verdict once_solved(const struct cg_state *s, const struct circumstances *c);
static struct verdict when_stuck(const struct cg_state *s, const struct circumstances *c);
static struct verdict failure(const struct cg_state *s, const struct circumstances *c);
static double next_goal(const struct cg_state *s, double share_left);

struct verdict verdict_on(const struct cg_state *s, const struct circumstances *c)
{
    if (s->best_norm <= s->tolerance)
        return once_solved(s, c);
    if (must_stop(s, c))
        return stopped(c);
    if (c->may_centre && NEAR * s->accepted.floor > s->tolerance)
        return (struct verdict){CENTRE_X};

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
    return when_stuck(s, c);
}

static struct verdict finish(cgsolve_reason reason, const char *explanation)
{
    return (struct verdict){FINISH, .reason = reason, .explanation = explanation};
}

static bool must_stop(const struct cg_state *s, const struct circumstances *c)
{
    return c->interrupted || s->iterations >= s->max_iterations;
}

static struct verdict stopped(const struct circumstances *c)
{
    if (c->interrupted)
        return finish(CGSOLVE_INTERRUPTED,
                      "the solve was stopped; x can serve as a starting guess");
    return finish(CGSOLVE_ITERATION_LIMIT,
                  "the iterations allowed were not enough; x can serve as a starting guess");
}

#define ROUNDING_LEVEL 0x1p-40 /* the share of |b| that rounding in the making of b can explain */
#define MOST_LEAKED 64         /* times what A's rounding could leave at the present level of x */

/* b's part in the null space is beyond the tolerance and beyond rounding, and is still in r. */
static bool is_unbalanced(const struct cg_state *s)
{
    const double allowed = allowed_imbalance(s);
    return s->imbalance > larger(allowed, ROUNDING_LEVEL * s->b_norm) &&
           s->accepted.means_norm > allowed;
}

/* No iteration is left to do. */
static struct verdict once_solved(const struct cg_state *s, const struct circumstances *c)
{
    if (meets_callers_tolerance(s) && s->accepted.null_norm <= s->own_allowed)
        return converged_verdict;
    if (c->may_balance && s->accepted.null_norm <= MOST_LEAKED * c->leak * s->accepted.largest_x)
        return must_stop(s, c) ? stopped(c) : (struct verdict){BALANCE_X};
    if (c->may_centre && NEAR * s->accepted.floor > s->accepted.null_norm)
        return must_stop(s, c) ? stopped(c) : (struct verdict){CENTRE_X};
    return meets_callers_tolerance(s) && !is_unbalanced(s) ? converged_verdict : failure(s, c);
}

static struct verdict when_stuck(const struct cg_state *s, const struct circumstances *c)
{
    const double floor = larger(s->accepted.floor, UNIT_ROUNDOFF * s->accepted.null_norm);
    const bool own_floor = s->stop == PASSED || s->best_norm <= ROUNDING_LEVEL * s->b_norm;
    const bool at_floor = own_floor && s->best_norm <= NEAR * floor; /* not that of a blown-up x */
    if (c->kept && s->stop != PASSED && !at_floor)
        return (struct verdict){REBUILD, next_goal(s, 0)};
    if (c->in_f32)
        return (struct verdict){FALL_BACK, next_goal(s, 0)}; /* to double */
    if (c->kept && !at_floor)
        return (struct verdict){REBUILD, next_goal(s, 0)};
    if (c->may_widen && !at_floor)
        return (struct verdict){WIDEN, next_goal(s, 0)};
    if (meets_callers_tolerance(s) && !is_unbalanced(s) &&
        (at_floor || (!c->has_fallback && s->stop != INDEFINITE)))
        return converged_verdict;
    const double luck = 1 + LUCK_IN_ONE_ROW / sqrt(c->n);
    if (!c->has_fallback) {
        const bool near_miss = c->may_start_over && s->best_norm <= luck * s->tolerance;
        return near_miss ? (struct verdict){START_OVER} : failure(s, c);
    }
    if (!at_floor && c->has_successor && s->stop != INDEFINITE)
        return (struct verdict){SUCCEED, next_goal(s, 0)};
    if (!at_floor)
        return (struct verdict){START_OVER}; /* with Jacobi */
    if (s->best_norm <= larger(NEAR, luck) * s->tolerance)
        return (struct verdict){FALL_BACK, next_goal(s, 0)}; /* to Jacobi, which may be luckier */
    return failure(s, c);
}

#define LEAST_AIM 4     /* a restart divides the residual by this, to leave room for rounding */
#define MOST_STRETCH 64 /* aiming further beyond the last one's gain would iterate on noise */

/* `share_left` is what the last restart left of the true residual, or 0 if that is no guide. */
static double next_goal(const struct cg_state *s, double share_left)
{
    return larger(smaller(s->tolerance, s->best_norm / LEAST_AIM),
                  s->best_norm * share_left / MOST_STRETCH);
}

#define CLEAR_OF_FLOOR 64 /* nearer to it, a residual that stays does not show b inconsistent */
#define FAR_FROM_SOLVED 0x1p-20 /* with more of |b| left, the system itself is suspect */

static struct verdict failure(const struct cg_state *s, const struct circumstances *c)
{
    const double in_range = range_norm(s->best_norm, &s->accepted);
    const bool solved = in_range <= larger(s->tolerance, FAR_FROM_SOLVED * s->b_norm) ||
                        in_range <= ROUNDING_LEVEL * s->imbalance;
    if (solved && is_unbalanced(s))
        return (struct verdict){FINISH, .reason = CGSOLVE_NOT_POSITIVE_DEFINITE,
                                "the matrix is singular, and b inconsistent with it: on each part "
                                "with no fixed value, b must sum to zero",
                                .unbalanced = true};
    /* So small a residual may lie outside A's range by rounding, and a breakdown proves nothing. */
    const double terms = larger(s->b_norm, s->first_floor / UNIT_ROUNDOFF);
    if (s->best_norm <= larger(s->tolerance, ROUNDING_LEVEL * terms))
        return floor_verdict;
    if (!c->m_matrix && (c->found_indefinite || s->stop == INDEFINITE))
        return finish(CGSOLVE_NOT_POSITIVE_DEFINITE,
                      "the matrix is indefinite: it has eigenvalues of both signs, and conjugate "
                      "gradients needs a definite one");
    /* Under a cycle, the flat direction may as well be the cycle's doing, and in a literal part
     * rounding's. */
    if (!c->m_matrix && s->stop == SINGULAR && s->always_positive && s->excuses == 0 &&
        s->best_norm > CLEAR_OF_FLOOR * s->accepted.floor)
        return finish(CGSOLVE_NOT_POSITIVE_DEFINITE,
                      "the matrix looks singular, and b inconsistent with it");
    if (s->stop == BROKE_DOWN)
        return finish(CGSOLVE_PRECONDITIONER_FAILED,
                      "the preconditioner proved not to be positive definite");
    if (s->stop == OVERFLOWED || !is_finite(s->checked_norm))
        return c->matrix_free
                   ? finish(CGSOLVE_OVERFLOW, "the operator gave NaN or Inf, or the solution lies "
                                              "beyond the range of double precision")
                   : overflow_verdict;
    if (s->stop == NO_HEADWAY || (s->stop == SINGULAR && !s->always_positive && !solved))
        return finish(CGSOLVE_STAGNATED,
                      "the residual stopped falling: the matrix is singular with an inconsistent "
                      "b, or needs another preconditioner");
    if (!solved)
        return finish(CGSOLVE_STAGNATED,
                      "rounding keeps the tolerance far out of reach: the matrix is very "
                      "ill-conditioned, or singular with an inconsistent b");
    return floor_verdict;
}

/* x is doubted if an entry seems off by more than this share of the largest, and by this many
 * times what the relative residual suggests. */
#define NOTICEABLE_ERROR 0x1p-10
#define SUSPICIOUS_RATIO 0x1p10

double expected_error(const struct cg_state *s)
{
    const double relative = s->b_norm > 0 ? s->best_norm / s->b_norm : 0;
    return larger(NOTICEABLE_ERROR, SUSPICIOUS_RATIO * relative) * s->accepted.largest_x;
}
