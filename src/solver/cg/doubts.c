/* A small residual may go with a wrong x. Such an x is iterated further, or warned of. */
#include "solver/cg/solve.h"
#include "solver/cg/verdict.h"
#include "solver/parts/parts.h"

/* Couplings below this share of the largest entry may hide an error from the residual. A strong
 * preconditioner is made of the couplings, and sees through much weaker ones. */
#define WEAK 0x1p-14
#define WEAK_FOR_STRONG 0x1p-26

/* One Jacobi step would move x too far, or the level of some weakly tied rows is too far off. */
static bool is_doubtful(struct solve *t)
{
    const struct cg_state *s = t->state;
    const struct properties *a = &t->a->known;
    const double allowed = expected_error(s);
    if (allowed == 0 || s->accepted.jacobi_change > allowed)
        return allowed > 0;
    const double share = t->configuration->cg.m.type->strong ? WEAK_FOR_STRONG : WEAK;
    const double weak = smaller(s->best_norm / allowed, share * a->largest_entry);
    if (weak <= a->bottleneck || a->mixed_units)
        return false;
    return_to_best(t);
    const double error = level_error(t->queue, t->a, t->work->v.p[1], weak, allowed);
    queue_forgive(t->queue, CGSOLVE_NO_MEMORY);
    return error > allowed;
}

/* A doubtful x gets restarts with this gain, and this many times the iterations that it took. */
#define FURTHER_GAIN 0x1p-14
enum { FURTHER_EFFORT = 3, LEAST_FURTHER = 50 };

void dispel_doubts(struct solve *t)
{
    struct cg_state *s = t->state;
    const int64_t budget = (1 + FURTHER_EFFORT) * s->iterations + LEAST_FURTHER;
    s->max_iterations = budget < s->max_iterations ? budget : s->max_iterations;
    s->slowest_pace = 0;
    s->polishing = true;
    /* A guess is left as it is, and links that are weaker than A's rounding fix nothing. */
    const bool may_gain = s->iterations > 0 && t->a->known.null_space.literal_parts == 0;
    for (double before = INFINITY; is_doubtful(t);) {
        const bool may_go_on = may_gain && s->iterations < s->max_iterations &&
                               s->best_norm < before / 2 && !t->interrupted;
        before = s->best_norm;
        if (!may_go_on || !restart_towards(t, FURTHER_GAIN * s->best_norm)) {
            t->warnings |= CGSOLVE_INACCURATE_SOLUTION;
            break;
        }
    }
    s->max_iterations = t->options.max_iterations;
    s->polishing = false;
}
