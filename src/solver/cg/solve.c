/* One solve: restarts of CG, each checked against the true residual, until there is a verdict. */
#include "solver/cg/solve.h"

#include "solver/cg/verdict.h"

/* Whether or not there is a new preconditioner, the solve goes on in the same type. */
static bool replace(struct solve *t, enum replacement which, cgsolve_warning warning)
{
    const enum scalar real = t->configuration->cg.v.type;
    const bool replaced = t->replacer.replace(t->replacer.owner, which);
    const struct configuration *first = t->plans->configurations;
    t->warnings |= replaced ? warning : 0;
    t->tried_replacing = true;
    t->stale_iterations = t->state->iterations;
    configure(t, first->cg.v.type == real ? first : first + 1);
    return replaced;
}

static const struct configuration *next_in_double(const struct configuration *configuration)
{
    return configuration[1].cg.v.type == F64 ? configuration + 1 : configuration + 2;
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
        balance_levels(t, t->balancings++ == 0);
        return check_moved_x(t);
    case RESTART:
        return go_on_towards(t, verdict.goal);
    case WIDEN:
        t->tried_widening = true;
        replace(t, WIDER, 0);
        break;
    case REBUILD:
        replace(t, AFRESH, CGSOLVE_PRECONDITIONER_REBUILT);
        break;
    case SUCCEED:
        t->no_successor = !replace(t, SUCCESSOR, CGSOLVE_PRECONDITIONER_CHANGED);
        break;
    case FALL_BACK:
        t->warnings |= t->configuration->cg.v.type == F32 ? CGSOLVE_FINISHED_IN_DOUBLE
                                                          : CGSOLVE_FINISHED_WITH_JACOBI;
        configure(t, next_in_double(t->configuration));
        break;
    default:
        break;
    }
    return restart_towards(t, verdict.goal);
}

/* x is centred again once its floor has grown by this factor. */
enum { MOST_CENTRINGS = 4, FLOOR_GROWTH = 2, MOST_BALANCINGS = 6 };

/* Iterative refinement: goes on from a first restart for as long as the verdict says. */
static struct verdict refine(struct solve *t)
{
    const struct null_space *null = &t->a->known.null_space;
    struct verdict verdict = {FINISH};
    struct circumstances c = {t->a->whole, t->a->known.m_matrix, .leak = null->leak,
                              .start_norm = t->state->first_norm,
                              .matrix_free = t->a->known.unscaled};
    double centred_floor = 0;
    for (int centrings = 0;;) {
        const double floor = t->state->accepted.floor;
        centrings = verdict.next == FALL_BACK ? 0 : centrings + (verdict.next == CENTRE_X);
        centred_floor = verdict.next == CENTRE_X ? floor : centred_floor;
        c.found_indefinite = t->plans->setup->m.found_indefinite;
        c.in_f32 = t->configuration->cg.v.type == F32;
        c.retraced = verdict.next == RETRACE;
        c.interrupted = t->interrupted;
        c.has_fallback = has_fallback(t);
        c.may_start_over = t->plans->setup->ends_in_jacobi && !t->started_over;
        c.kept = is_kept(t);
        c.may_widen = may_widen(t);
        c.has_successor = has_successor(t->configuration->cg.m.type) && !t->no_successor;
        c.may_centre = null->parts.count > null->literal_parts && t->balancings == 0 &&
                       centrings < MOST_CENTRINGS && floor > FLOOR_GROWTH * centred_floor;
        c.may_balance = null->leak > 0 && t->balancings < MOST_BALANCINGS;
        verdict = verdict_on(t->state, &c);
        const bool moves_x = verdict.next == CENTRE_X || verdict.next == BALANCE_X;
        c.start_norm = moves_x ? (double)INFINITY : t->state->best_norm;
        if (verdict.next == FINISH || verdict.next == START_OVER || !act_on(t, verdict))
            return verdict;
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
    const struct configuration *jacobi = t->plans->configurations + t->plans->count / 2;
    const struct cg_state before = *t->state;
    copy_vector(t, between, t->x);
    t->options.use_guess = t->options.use_guess && t->guess_is_saved;
    if (t->options.use_guess)
        copy_vector(t, t->x, spare);
    copy_vector(t, spare, between);

    t->warnings |= CGSOLVE_FINISHED_WITH_JACOBI;
    t->started_over = true;
    t->balancings = 0;
    open_first_restart(t, jacobi, before.iterations);
    if (!run_first_restart(t))
        return (struct verdict){FINISH};
    struct verdict verdict = refine(t);
    const struct cg_state *s = t->state;
    t->jacobi_is_better =
        s->best_norm <= s->tolerance && before.stop != INDEFINITE && before.stop != PASSED;
    if (s->best_norm > s->tolerance && before.best_norm < s->best_norm &&
        best_whole_norm(&before) <= best_whole_norm(s)) {
        copy_vector(t, t->x, spare);
        t->state->best_norm = before.best_norm;
        t->state->accepted = before.accepted;
        t->state->known_norm = before.known_norm;
        t->state->skip_accept = 1;
        report_progress(t);
    }
    if (verdict.reason == CGSOLVE_STAGNATED && meets_callers_tolerance(s))
        verdict = converged_verdict;
    return verdict;
}

static void refuse_vectors(struct queue *queue, const struct cg_state *s)
{
    if (s->first_bad_b >= 0)
        queue_fail(queue, CGSOLVE_INVALID_RHS, "b holds NaN or Inf in row %lld, and must be finite",
                   (long long)s->first_bad_b);
    else if (s->first_bad_guess >= 0)
        queue_fail(queue, CGSOLVE_INVALID_GUESS,
                   "x0 holds NaN or Inf in row %lld, and must be finite",
                   (long long)s->first_bad_guess);
    else
        queue_fail(
            queue, CGSOLVE_NOT_DEFINITE,
            "row %lld of the matrix is empty while b is not zero there, so the matrix is not "
            "definite and there is no solution; put 1 on that diagonal",
            (long long)s->first_unsolvable);
}

/* A known value, or its term in another row, lies beyond double's range. */
static struct verdict overflow_at_once(struct solve *t)
{
    struct cg_state *s = t->state;
    queue_zero(t->queue, t->x, t->a->n * sizeof *t->x);
    s->best_norm = 0;
    s->known_norm = s->given_norm;
    report_progress(t);
    return overflow_verdict;
}

static struct verdict run_restarts(struct solve *t)
{
    const struct cg_state *s = t->state;
    bool alive = run_first_restart(t);
    if (!alive && queue_ok(t->queue) && !s->refused) { /* the guess has swallowed b */
        t->warnings |= CGSOLVE_GUESS_DROPPED;
        t->options.use_guess = false;
        open_first_restart(t, t->plans->configurations, 0);
        alive = run_first_restart(t);
    }
    if (s->refused && s->stop == OVERFLOWED)
        return overflow_at_once(t);
    if (s->refused)
        refuse_vectors(t->queue, s);
    const struct verdict verdict = alive ? refine(t) : (struct verdict){FINISH};
    return verdict.next == START_OVER ? start_over(t) : verdict;
}

/* Mixed precision passes for either. */
static bool is_single(const struct solve *t)
{
    const struct cg_vectors *v = &t->configuration->cg.v;
    return v->type == F32 || (v->ring.size > 0 && t->plans->setup->single);
}

struct solve open_solve(const struct plans *plans, struct replacer replacer, struct job job)
{
    struct workspace *work = plans->work;
    struct queue *queue = work->memory.queue;
    struct solve t = {queue,
                      plans,
                      &plans->setup->a,
                      work,
                      &work->polled.state,
                      job.b,
                      job.x,
                      job.options,
                      job.vector,
                      replacer,
                      .reported = -1,
                      .interrupted = job.interrupted,
                      .memory = {queue}};
    if (t.interrupted)
        t.options.max_iterations = 0;
    t.guess_is_saved = t.options.use_guess && plans->extras->spare;
    if (t.guess_is_saved)
        copy_vector(&t, plans->extras->spare, t.x);
    open_first_restart(&t, plans->configurations, 0);
    return t;
}

static cgsolve_result result_of(const struct solve *t, struct verdict verdict)
{
    const struct cg_state *s = t->state;
    return (cgsolve_result){.reason = (int32_t)verdict.reason,
                            .warnings =
                                t->warnings | (misses_own_tolerance(s) ? CGSOLVE_SWAMPED_RHS : 0),
                            .iterations = s->iterations,
                            .residual_norm = callers_norm(s),
                            .relative_residual = relative_residual(s),
                            .preconditioner = t->configuration->cg.m.type->kind,
                            .precision = is_single(t) ? CGSOLVE_SINGLE : CGSOLVE_DOUBLE,
                            .explanation = verdict.explanation,
                            .imbalance = verdict.unbalanced ? scaled(s->imbalance, s->b_out) : 0,
                            .condition_estimate = NAN,
                            .energy_error_estimate = NAN};
}

/* No warning tells of a widening, so it must not change the bits of later solves. */
static void ready_for_next_solve(const struct solve *t, struct verdict verdict)
{
    const bool successor_failed =
        (t->warnings & CGSOLVE_PRECONDITIONER_CHANGED) &&
        (t->started_over || (verdict.reason != CGSOLVE_CONVERGED && !verdict.unbalanced));
    if (t->jacobi_is_better)
        t->replacer.replace(t->replacer.owner, JACOBI_FOR_GOOD);
    else if (successor_failed || t->plans->setup->m.stays_wide)
        t->replacer.replace(t->replacer.owner, AFRESH);
}

cgsolve_result finish_solve(struct solve *t)
{
    struct verdict verdict = run_restarts(t);
    if (queue_ok(t->queue) && verdict.reason == CGSOLVE_CONVERGED) {
        note_pace(t);
        dispel_doubts(t);
        if (!meets_callers_tolerance(t->state)) /* the known rows' rounding has changed */
            verdict = floor_verdict;
    }
    if (queue_ok(t->queue))
        t->work->coefficients.energy = t->state->accepted.energy;
    const cgsolve_result result = result_of(t, verdict);
    arena_free(&t->memory);
    ready_for_next_solve(t, verdict);
    return result;
}
