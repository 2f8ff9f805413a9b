/* The history of a solve, in the caller's terms. */
#include "kernels/cg/tolerance.h"
#include "solver/cg/solve.h"

double callers_norm(const struct cg_state *s)
{
    return scaled(best_whole_norm(s), s->given_out);
}

/* It uses nothing that a check changes, so the history does not depend on when the host polls. */
static double norm_beside(const struct cg_state *s, double norm, double null_norm)
{
    return scaled(joined(norm, null_norm), s->b_out);
}

static double norm_at_start(const struct solve *t)
{
    const struct cg_state *s = t->state;
    return t->options.use_guess ? norm_beside(s, s->first_norm, s->first_null_norm)
                                : scaled(s->given_norm, s->given_out);
}

void report_progress(struct solve *t)
{
    const struct cg_state *s = t->state;
    const int64_t first = t->reported < s->iterations ? t->reported + 1 : s->iterations;
    double norms[LOG_LENGTH + 1];
    for (int64_t k = first; k <= s->iterations; k++) {
        const struct log_entry *entry = &t->work->polled.log[k % LOG_LENGTH];
        if (k > t->reported && k > 0)
            note_iteration(&t->work->coefficients, entry, s->first_norm);
        norms[k - first] =
            k > 0 ? norm_beside(s, entry->residual_norm, s->first_null_norm) : norm_at_start(t);
    }
    if (s->stop)
        norms[s->iterations - first] = callers_norm(s);
    t->reported = s->iterations;

    const cgsolve_progress progress = {
        sizeof progress, first, s->iterations - first + 1, norms, scaled(s->allowed, s->given_out),
        t->vector};
    if (t->options.monitor && t->options.monitor(t->options.context, &progress))
        t->interrupted = true;
    t->interrupted = ranks_maximum(t->queue, t->interrupted);
}
