/* One solve: restarts of CG, each checked against the true residual, until there is a verdict. */
#include "kernels/cg/scalars.h"
#include "solver/cg/verdict.h"
#include "solver/cg/workspace.h"

/* Iterations in which a strong preconditioner must halve the residual. The more there is to fall
 * back on, the sooner it is given up. */
enum { PATIENCE_BEFORE_DOUBLE = 12, PATIENCE_BEFORE_JACOBI = 60, PATIENCE = 1000 };
enum { SLOW_START = 60 }; /* one that starts slowly gets this in float, and then PATIENCE */

/* By the iteration's type. A restart's updated residual parts from the true one somewhat above the
 * unit roundoff, so it aims for no greater `reduction`. Curvatures that lie further apart than
 * `flatness` differ by rounding alone. */
static const struct {
    double reduction, flatness;
} limits[] = {[F64] = {0x1p-50, 0x1p-52}, [F32] = {0x1p-17, 0x1p-30}};

/* With no preconditioner, a curvature this far above the least diagonal entry shows bad scaling. */
#define BADLY_SCALED 0x1p20

struct solve {
    struct queue *queue;
    const struct plans *plans;
    const struct linear_operator *a;
    struct workspace *work;
    struct cg_state *state; /* the host's copy */
    const double *b;
    double *x;
    cgsolve_solve_options options;
    const struct configuration *configuration;
    int64_t reported; /* the iterations that the monitor knows of, or -1 */
    bool interrupted;
    uint32_t warnings;
};

static bool has_fallback(const struct solve *t)
{
    return t->configuration + 1 < t->plans->configurations + t->plans->count;
}

static int64_t patience(const struct solve *t)
{
    const bool in_f32 = t->configuration->real == F32;
    if (t->configuration->preconditioner->starts_slowly)
        return in_f32 ? SLOW_START : PATIENCE;
    if (t->configuration->preconditioner->strong)
        return in_f32            ? PATIENCE_BEFORE_DOUBLE
               : has_fallback(t) ? PATIENCE_BEFORE_JACOBI
                                 : PATIENCE;
    /* Without a strong preconditioner, the residual may rightly stand still for n iterations. */
    return in_f32 ? (int64_t)t->a->n + PATIENCE : INT64_MAX;
}

static void configure(struct solve *t, const struct configuration *configuration)
{
    const struct preconditioner_type *m = configuration->preconditioner;
    const double least_diagonal = t->a->known.least_diagonal;
    struct cg_state *s = t->state;
    t->configuration = configuration;
    s->reduction = limits[configuration->real].reduction;
    s->flatness = limits[configuration->real].flatness;
    s->curvature_cap =
        m->structure == IDENTITY && least_diagonal > 0 ? BADLY_SCALED * least_diagonal : DBL_MAX;
    s->always_positive = m->structure != GENERAL_INVERSE;
    s->patience = patience(t);
    t->work->coefficients = (struct coefficients){t->work->coefficients.steps};
}

static void send_state(struct solve *t)
{
    queue_copy(t->queue, &t->work->on_device->state, t->state, sizeof *t->state);
}

/* Hands the new part of the log to the estimates and the monitor. */
static void report(struct solve *t)
{
    const struct cg_state *s = t->state;
    const int64_t first = t->reported < s->iterations ? t->reported + 1 : s->iterations;
    double norms[LOG_LENGTH + 1];
    for (int64_t k = first; k <= s->iterations; k++) {
        const struct log_entry *entry = &t->work->polled.log[k % LOG_LENGTH];
        if (k > t->reported && k > 0)
            note_iteration(&t->work->coefficients, entry, s->first_norm);
        norms[k - first] = scaled(k > 0 ? entry->residual_norm : s->first_norm, s->b_out);
    }
    if (s->stop)
        norms[s->iterations - first] = scaled(s->best_norm, s->b_out);
    t->reported = s->iterations;

    const cgsolve_progress progress = {sizeof progress, first, s->iterations - first + 1, norms,
                                       scaled(s->tolerance, s->b_out)};
    if (t->options.monitor && t->options.monitor(t->options.context, &progress))
        t->interrupted = true;
}

/* Checks the candidate if the restart has ended, and waits for the device. Returns false if the
 * queue has failed, the input is refused, or the guess's residual has overflowed. */
static bool poll(struct solve *t)
{
    plan_run(&t->configuration->check);
    queue_copy(t->queue, &t->work->polled, t->work->on_device, sizeof t->work->polled);
    if (!queue_ok(t->queue) || t->state->refused || !is_finite(t->state->first_norm))
        return false;
    report(t);
    return true;
}

static bool run_restart(struct solve *t, const struct plan *beginning)
{
    plan_run(beginning);
    for (;;) {
        plan_run(&t->configuration->iterations);
        if (!poll(t))
            return false;
        if (t->state->stop)
            return true;
        if (t->interrupted) {
            end_restart(t->state, HALTED);
            send_state(t);
            return poll(t);
        }
    }
}

static bool run_first_restart(struct solve *t, const struct configuration *configuration,
                              int64_t iterations)
{
    *t->state = (struct cg_state){.b.values = t->b,
                                  .x = t->x,
                                  .rtol = t->options.rtol,
                                  .atol = t->options.atol,
                                  .max_iterations = t->options.max_iterations,
                                  .matrix_sign = t->a->known.sign,
                                  .matrix_exponent = t->a->known.exponent,
                                  .log = t->work->on_device->log,
                                  .iterations = iterations};
    configure(t, configuration);
    send_state(t);
    return run_restart(t, &configuration->openings[t->options.use_guess != 0]);
}

/* Iterative refinement: goes on from a first restart for as long as the verdict says. */
static struct verdict refine(struct solve *t)
{
    struct cg_state *s = t->state;
    struct verdict verdict = {FINISH};
    struct circumstances c = {t->a->n, t->a->known.zero_row_sums,
                              t->plans->setup->m.found_indefinite, .start_norm = s->first_norm};
    do {
        c.in_f32 = t->configuration->real == F32;
        c.retraced = verdict.next == RETRACE;
        c.interrupted = t->interrupted;
        c.has_fallback = has_fallback(t);
        verdict = verdict_on(s, &c);
        if (verdict.next == FINISH || verdict.next == START_OVER)
            break;
        if (verdict.next == FALL_BACK) {
            t->warnings |= c.in_f32 ? CGSOLVE_FINISHED_IN_DOUBLE : CGSOLVE_FINISHED_WITH_JACOBI;
            configure(t, t->configuration + 1);
        }
        if (s->skip_accept) /* the candidate was rejected */
            plan_run(&t->configuration->return_to_best);
        c.start_norm = s->best_norm;
        begin_restart(s, verdict.goal);
        send_state(t);
    } while (run_restart(t, &t->configuration->restart));
    return verdict;
}

static void copy_vector(struct solve *t, double *to, const double *from)
{
    queue_copy(t->queue, to, from, t->a->n * sizeof *to);
}

/* Swaps x with the saved guess, runs Jacobi as if it had been asked for; keeps the better x. */
static struct verdict start_over(struct solve *t)
{
    double *between = t->work->v.r, *spare = t->plans->spare;
    const struct cg_state before = *t->state;
    copy_vector(t, between, t->x);
    if (t->options.use_guess)
        copy_vector(t, t->x, spare);
    copy_vector(t, spare, between);

    t->warnings |= CGSOLVE_FINISHED_WITH_JACOBI;
    if (!run_first_restart(t, t->configuration + 1, before.iterations))
        return (struct verdict){FINISH};
    const struct verdict verdict = refine(t);
    if (before.best_norm < t->state->best_norm) {
        copy_vector(t, t->x, spare);
        t->state->best_norm = before.best_norm;
        t->state->accepted = before.accepted;
        report(t);
    }
    return verdict;
}

static void refuse_vectors(struct queue *queue, const struct cg_state *s)
{
    if (s->first_bad_b >= 0)
        queue_fail(queue, CGSOLVE_INVALID_RHS, "b holds NaN or Inf in row %d, and must be finite",
                   s->first_bad_b);
    else if (s->first_bad_guess >= 0)
        queue_fail(queue, CGSOLVE_INVALID_GUESS,
                   "x0 holds NaN or Inf in row %d, and must be finite", s->first_bad_guess);
    else
        queue_fail(queue, CGSOLVE_NOT_DEFINITE,
                   "row %d of the matrix is empty while b is not zero there, so the matrix is not "
                   "definite and there is no solution; put 1 on that diagonal",
                   s->first_unsolvable);
}

static struct verdict run_restarts(struct solve *t)
{
    if (t->options.use_guess && t->plans->spare)
        copy_vector(t, t->plans->spare, t->x);
    bool alive = run_first_restart(t, t->plans->configurations, 0);
    if (!alive && queue_ok(t->queue) && !t->state->refused) { /* the guess's residual overflowed */
        t->warnings |= CGSOLVE_GUESS_DROPPED;
        t->options.use_guess = false;
        alive = run_first_restart(t, t->plans->configurations, 0);
    }
    if (t->state->refused)
        refuse_vectors(t->queue, t->state);
    const struct verdict verdict = alive ? refine(t) : (struct verdict){FINISH};
    return verdict.next == START_OVER ? start_over(t) : verdict;
}

cgsolve_result solve_system(const struct plans *plans, const double *b, double *x,
                            const cgsolve_solve_options *options)
{
    struct workspace *work = plans->work;
    struct cg_state *s = &work->polled.state;
    struct solve t = {work->memory.queue, plans,         &plans->setup->a, work, s, b, x,
                      *options,           .reported = -1};
    const struct verdict verdict = run_restarts(&t);
    if (queue_ok(t.queue))
        work->coefficients.energy = s->accepted.energy;
    return (cgsolve_result){.reason = (int32_t)verdict.reason,
                            .warnings = t.warnings | warnings_on(s, verdict.reason),
                            .iterations = s->iterations,
                            .residual_norm = scaled(s->best_norm, s->b_out),
                            .relative_residual = relative_residual(s),
                            .preconditioner = t.configuration->preconditioner->kind,
                            .precision =
                                t.configuration->real == F32 ? CGSOLVE_SINGLE : CGSOLVE_DOUBLE,
                            .explanation = verdict.explanation};
}
