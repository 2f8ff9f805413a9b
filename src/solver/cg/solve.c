/* One solve: restarts of CG, each checked against the true residual, until there is a verdict. */
#include "solver/cg/solve.h"

#include "kernels/cg/scalars.h"
#include "solver/cg/verdict.h"
#include "solver/parts/parts.h"

/* Iterations in which a strong preconditioner must halve the residual. The more there is to fall
 * back on, the sooner it is given up. */
enum { PATIENCE_BEFORE_DOUBLE = 12, PATIENCE_BEFORE_NEXT = 60, PATIENCE = 1000 };
enum { SLOW_START = 60 }; /* one that starts slowly gets this in float, and then PATIENCE */

/* By the iteration's type. A restart's updated residual parts from the true one somewhat above the
 * unit roundoff, so it aims for no greater `reduction`. Curvatures that lie further apart than
 * `flatness` differ by rounding alone. */
static const struct {
    double reduction, flatness;
} limits[] = {[F64] = {0x1p-50, 0x1p-52}, [F32] = {0x1p-17, 0x1p-30}};

/* With no preconditioner, a curvature this far above the least diagonal entry shows bad scaling. */
#define BADLY_SCALED 0x1p20

/* A kept preconditioner is stale once it takes this many times as long as a fresh one. */
#define STALE 2

static bool has_fallback(const struct solve *t)
{
    return t->configuration + 1 < t->plans->configurations + t->plans->count;
}

static bool is_kept(const struct solve *t)
{
    return t->plans->setup->kept && !t->stale_for_good &&
           t->configuration->preconditioner == t->plans->m.type;
}

static int64_t patience(const struct solve *t)
{
    const bool in_f32 = t->configuration->real == F32;
    if (t->configuration->preconditioner->starts_slowly)
        return in_f32 ? SLOW_START : PATIENCE;
    if (t->configuration->preconditioner->strong)
        return in_f32 ? PATIENCE_BEFORE_DOUBLE : has_fallback(t) ? PATIENCE_BEFORE_NEXT : PATIENCE;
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
    s->slowest_pace = is_kept(t) && m->strong ? STALE * larger(m->pace, *t->replacer.pace) : 0;
    t->work->coefficients = (struct coefficients){t->work->coefficients.steps};
}

static void send_state(struct solve *t)
{
    queue_copy(t->queue, &t->work->on_device->state, t->state, sizeof *t->state);
}

/* Checks the candidate if the restart has ended, and waits for the device. Returns false if the
 * queue has failed, the input is refused, or the guess's residual has overflowed. */
static bool poll(struct solve *t)
{
    plan_run(&t->configuration->check);
    queue_copy(t->queue, &t->work->polled, t->work->on_device, sizeof t->work->polled);
    if (!queue_ok(t->queue) || t->state->refused || !is_finite(t->state->first_norm))
        return false;
    report_progress(t);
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
    const double *lifted = t->plans->extras->lifted;
    *t->state = (struct cg_state){.given.values = t->b,
                                  .b.values = lifted ? lifted : t->b,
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

static void return_to_best(struct solve *t)
{
    if (t->state->skip_accept) /* the candidate was rejected */
        plan_run(&t->configuration->return_to_best);
}

static bool restart_towards(struct solve *t, double goal)
{
    return_to_best(t);
    begin_restart(t->state, goal);
    send_state(t);
    return run_restart(t, &t->configuration->restart);
}

/* x has been moved, and is checked as the end of a restart that has corrected nothing. */
static bool check_moved_x(struct solve *t)
{
    struct cg_state *s = t->state;
    queue_zero(t->queue, t->work->v.x, t->a->n * sizeof(double));
    s->alpha = s->older_alpha = 0;
    s->best_norm = INFINITY;
    end_restart(s, PASSED);
    send_state(t);
    return poll(t);
}

/* Returns whether there is a new preconditioner. Either way the solve goes on in the same type. */
static bool replace(struct solve *t, enum replacement which, cgsolve_warning warning)
{
    const enum scalar real = t->configuration->real;
    const bool replaced = t->replacer.replace(t->replacer.owner, which);
    const struct configuration *first = t->plans->configurations;
    t->warnings |= replaced ? warning : 0;
    t->stale_for_good = true;
    t->stale_iterations = t->state->iterations;
    configure(t, first->real == real ? first : first + 1);
    return replaced;
}

/* Does what the verdict says, up to the next check. Returns false if the solve cannot go on. */
static bool act_on(struct solve *t, struct verdict verdict)
{
    switch (verdict.next) {
    case CENTRE_X:
        centre_levels(t);
        return check_moved_x(t);
    case BALANCE_X:
        return_to_best(t);
        balance_levels(t);
        return check_moved_x(t);
    case REBUILD:
        replace(t, AFRESH, CGSOLVE_PRECONDITIONER_REBUILT);
        break;
    case SUCCEED:
        t->no_successor = !replace(t, SUCCESSOR, CGSOLVE_PRECONDITIONER_CHANGED);
        break;
    case FALL_BACK:
        t->warnings |= t->configuration->real == F32 ? CGSOLVE_FINISHED_IN_DOUBLE
                                                     : CGSOLVE_FINISHED_WITH_JACOBI;
        configure(t, t->configuration + 1);
        break;
    default:
        break;
    }
    return restart_towards(t, verdict.goal);
}

enum { MOST_BALANCINGS = 6 };

/* Iterative refinement: goes on from a first restart for as long as the verdict says. */
static struct verdict refine(struct solve *t)
{
    const struct null_space *null = &t->a->known.null_space;
    struct verdict verdict = {FINISH};
    struct circumstances c = {t->a->known.m_matrix, .leak = null->leak,
                              .start_norm = t->state->first_norm,
                              .may_centre = null->parts.count > 0};
    for (int balancings = 0;; balancings += verdict.next == BALANCE_X) {
        c.found_indefinite = t->plans->setup->m.found_indefinite;
        c.in_f32 = t->configuration->real == F32;
        c.retraced = verdict.next == RETRACE;
        c.interrupted = t->interrupted;
        c.has_fallback = has_fallback(t);
        c.kept = is_kept(t);
        c.has_successor = has_successor(t->configuration->preconditioner) && !t->no_successor;
        c.may_centre &= verdict.next != CENTRE_X && verdict.next != BALANCE_X;
        c.may_balance = null->excess && balancings < MOST_BALANCINGS;
        verdict = verdict_on(t->state, &c);
        const bool moves_x = verdict.next == CENTRE_X || verdict.next == BALANCE_X;
        c.start_norm = moves_x ? (double)INFINITY : t->state->best_norm;
        if (verdict.next == FINISH || verdict.next == START_OVER || !act_on(t, verdict))
            return verdict;
    }
}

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
    const double share = t->configuration->preconditioner->strong ? WEAK_FOR_STRONG : WEAK;
    const double weak = smaller(s->best_norm / allowed, share * a->largest_entry);
    if (weak <= a->bottleneck || a->mixed_units)
        return false;
    return_to_best(t);
    const double error = level_error(t->queue, t->a, t->work->v.p[1], weak, allowed);
    if (t->queue->status == CGSOLVE_NO_MEMORY)
        t->queue->status = CGSOLVE_OK;
    return error > allowed;
}

/* A doubtful x gets restarts with this gain, and this many times the iterations that it took. */
#define FURTHER_GAIN 0x1p-14
enum { FURTHER_EFFORT = 3, LEAST_FURTHER = 50 };

static void dispel_doubts(struct solve *t)
{
    struct cg_state *s = t->state;
    const int64_t budget = (1 + FURTHER_EFFORT) * s->iterations + LEAST_FURTHER;
    s->max_iterations = budget < s->max_iterations ? budget : s->max_iterations;
    s->slowest_pace = 0;
    for (double before = INFINITY; is_doubtful(t);) {
        const bool may_go_on = s->iterations > 0 && s->iterations < s->max_iterations &&
                               s->best_norm < before / 2 && !t->interrupted;
        before = s->best_norm;
        if (!may_go_on || !restart_towards(t, FURTHER_GAIN * s->best_norm)) {
            t->warnings |= CGSOLVE_INACCURATE_SOLUTION;
            return;
        }
    }
}

static void copy_vector(struct solve *t, double *to, const double *from)
{
    queue_copy(t->queue, to, from, t->a->n * sizeof *to);
}

/* Swaps x with the saved guess, runs Jacobi as if it had been asked for; keeps the better x. */
static struct verdict start_over(struct solve *t)
{
    double *between = t->work->v.r, *spare = t->plans->extras->spare;
    const struct cg_state before = *t->state;
    copy_vector(t, between, t->x);
    if (t->options.use_guess)
        copy_vector(t, t->x, spare);
    copy_vector(t, spare, between);

    t->warnings |= CGSOLVE_FINISHED_WITH_JACOBI;
    t->levels.shifts = NULL;
    if (!run_first_restart(t, t->configuration + 1, before.iterations))
        return (struct verdict){FINISH};
    const struct verdict verdict = refine(t);
    const struct cg_state *s = t->state;
    t->jacobi_is_better = s->best_norm <= s->tolerance && before.stop != INDEFINITE;
    if (s->best_norm > s->tolerance && before.best_norm < s->best_norm &&
        whole_norm(&before, before.best_norm) <= whole_norm(s, s->best_norm)) {
        copy_vector(t, t->x, spare);
        t->state->best_norm = before.best_norm;
        t->state->accepted = before.accepted;
        t->state->known_norm = before.known_norm;
        t->state->skip_accept = 1;
        report_progress(t);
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

/* A known value, or its terms in the other rows, lie beyond double's range. x = 0 is all there is.
 */
static struct verdict overflow_at_once(struct solve *t)
{
    struct cg_state *s = t->state;
    queue_zero(t->queue, t->x, t->a->n * sizeof *t->x);
    queue_wait(t->queue);
    s->best_norm = 0;
    s->known_norm = s->given_norm;
    report_progress(t);
    return overflow_verdict();
}

static struct verdict run_restarts(struct solve *t)
{
    const struct cg_state *s = t->state;
    if (t->options.use_guess && t->plans->extras->spare)
        copy_vector(t, t->plans->extras->spare, t->x);
    bool alive = run_first_restart(t, t->plans->configurations, 0);
    if (!alive && queue_ok(t->queue) && !s->refused) { /* the guess has swallowed b */
        t->warnings |= CGSOLVE_GUESS_DROPPED;
        t->options.use_guess = false;
        alive = run_first_restart(t, t->plans->configurations, 0);
    }
    if (s->refused && s->stop == OVERFLOWED)
        return overflow_at_once(t);
    if (s->refused)
        refuse_vectors(t->queue, s);
    const struct verdict verdict = alive ? refine(t) : (struct verdict){FINISH};
    return verdict.next == START_OVER ? start_over(t) : verdict;
}

/* Too short a solve says little of the pace. */
enum { LEAST_HALVINGS = 8 };

static void note_pace(const struct solve *t)
{
    const struct cg_state *s = t->state;
    const int halvings =
        s->best_norm > 0 ? exponent_of(s->first_norm) - exponent_of(s->best_norm) : 0;
    if (!t->plans->setup->kept && halvings >= LEAST_HALVINGS &&
        !(t->warnings & CGSOLVE_FINISHED_WITH_JACOBI))
        *t->replacer.pace =
            larger(*t->replacer.pace, (double)(s->iterations - t->stale_iterations) / halvings);
}

cgsolve_result solve_system(const struct plans *plans, struct replacer replacer, const double *b,
                            double *x, const cgsolve_solve_options *options)
{
    struct workspace *work = plans->work;
    struct queue *queue = work->memory.queue;
    struct cg_state *s = &work->polled.state;
    struct solve t = {queue,    plans,    &plans->setup->a, work,          s, b, x,
                      *options, replacer, {queue},          .reported = -1};
    const struct verdict verdict = run_restarts(&t);
    if (queue_ok(queue) && verdict.reason == CGSOLVE_CONVERGED) {
        note_pace(&t);
        dispel_doubts(&t);
    }
    if (queue_ok(queue))
        work->coefficients.energy = s->accepted.energy;
    arena_free(&t.memory);
    const cgsolve_result result = {
        .reason = (int32_t)verdict.reason,
        .warnings = t.warnings | (is_still_swamped(s) ? CGSOLVE_SWAMPED_RHS : 0),
        .iterations = s->iterations,
        .residual_norm = callers_norm(s, s->best_norm),
        .relative_residual = relative_residual(s),
        .preconditioner = t.configuration->preconditioner->kind,
        .precision = t.configuration->real == F32 ? CGSOLVE_SINGLE : CGSOLVE_DOUBLE,
        .explanation = verdict.explanation,
        .imbalance = verdict.unbalanced ? scaled(s->imbalance, s->b_out) : 0};
    if (t.jacobi_is_better)
        replacer.replace(replacer.owner, JACOBI_FOR_GOOD);
    return result;
}
