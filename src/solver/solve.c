/* One solve: rounds of CG, each checked against the true residual, until there is a verdict. */
#include "kernels/decisions.h"
#include "solver/solver.h"
#include "solver/verdict.h"
#include "solver/versioned.h"

/* Iterations allowed for halving the residual, with multigrid or Cholesky. */
enum { PATIENCE_BEFORE_DOUBLE = 12, PATIENCE_BEFORE_JACOBI = 60, PATIENCE = 1000 };

struct attempt {
    cgsolve_solver *solver;
    const struct method *method;
    const double *b; /* these two are in device memory */
    double *x;
    cgsolve_solve_options options;
    struct cg_state *state; /* the host's copy */
    int64_t reported;       /* the iterations that the monitor knows of, or -1 */
    bool interrupted;
    uint32_t warnings;
};

static const cgsolve_solve_options defaults = {sizeof defaults, .rtol = 1e-8, .max_iterations = -1};

void cgsolve_solve_options_init(cgsolve_solve_options *options, size_t size)
{
    options->size = size;
    give_struct(options, &defaults, sizeof defaults);
}

static void check_tolerance(struct queue *queue, const char *name, double value)
{
    if (!is_finite(value) || value < 0)
        fail(queue, CGSOLVE_INVALID_ARGUMENT, "%s is %g, and must be finite and not negative", name,
             value);
}

static void take_options(struct attempt *t, const cgsolve_solve_options *options)
{
    struct queue *queue = &t->solver->queue;
    t->options = defaults;
    TAKE_STRUCT(queue, cgsolve_solve_options, context, &t->options, options);
    check_tolerance(queue, "rtol", t->options.rtol);
    check_tolerance(queue, "atol", t->options.atol);
    if (t->options.max_iterations < -1)
        fail(queue, CGSOLVE_INVALID_ARGUMENT, "max_iterations is %lld, and must not be negative",
             (long long)t->options.max_iterations);
    if (t->options.max_iterations == -1)
        t->options.max_iterations = (int64_t)larger(10000, 100.0 * t->solver->setup.a.n);
}

static bool can_change(const struct attempt *t)
{
    const struct setup *setup = &t->solver->setup;
    return t->method + 1 < setup->methods + setup->method_count;
}

static void use_method(struct attempt *t, const struct method *method)
{
    const struct stored *a = &t->solver->setup.a;
    struct cg_state *s = t->state;
    t->method = method;
    s->reduction = method->single ? 0x1p-17 : 0x1p-50;
    s->flatness = method->single ? 0x1p-30 : 0x1p-52;
    s->curvature_cap =
        method->preconditioner == CGSOLVE_NONE ? 0x1p20 * a->least_diagonal : DBL_MAX;
    /* Without a strong preconditioner, the residual may rightly stand still for n iterations. */
    if (method->preconditioner > CGSOLVE_JACOBI)
        s->patience = method->single  ? PATIENCE_BEFORE_DOUBLE
                      : can_change(t) ? PATIENCE_BEFORE_JACOBI
                                      : PATIENCE;
    else
        s->patience = method->single ? (int64_t)a->n + PATIENCE : INT64_MAX;
    forget_coefficients(&t->solver->coefficients);
}

static void send_state(struct attempt *t)
{
    cgsolve_solver *solver = t->solver;
    copy_bytes(&solver->queue, &solver->work.board->state, t->state, sizeof *t->state);
}

/* Hands the new part of the log to the estimates and the monitor. */
static void report(struct attempt *t)
{
    cgsolve_solver *solver = t->solver;
    const struct cg_state *s = t->state;
    const int64_t first = t->reported < s->iterations ? t->reported + 1 : s->iterations;
    double norms[LOG_LENGTH + 1];
    for (int64_t k = first; k <= s->iterations; k++) {
        const struct log_entry *entry = &solver->board.log[k % LOG_LENGTH];
        if (k > t->reported && k > 0)
            note_iteration(&solver->coefficients, entry, s->first_norm);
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

/* Waits for the device. Returns false if there is nothing to go on with. */
static bool look(struct attempt *t)
{
    cgsolve_solver *solver = t->solver;
    queue_check(solver, t->method, t->x);
    copy_bytes(&solver->queue, &solver->board, solver->work.board, sizeof solver->board);
    if (!ok(&solver->queue) || t->state->refused || !is_finite(t->state->first_norm))
        return false;
    report(t);
    return true;
}

static bool run_round(struct attempt *t, const struct loop *beginning)
{
    run_loop(&t->solver->queue, beginning);
    for (;;) {
        run_loop(&t->solver->queue, &t->method->iterations);
        if (!look(t))
            return false;
        if (t->state->stop)
            return true;
        if (t->interrupted) {
            end_round(t->state, HALTED);
            send_state(t);
            return look(t);
        }
    }
}

static bool run_first_round(struct attempt *t, const struct method *method, int64_t iterations)
{
    const cgsolve_solver *solver = t->solver;
    *t->state = (struct cg_state){.b = t->b,
                                  .x = t->x,
                                  .rtol = t->options.rtol,
                                  .atol = t->options.atol,
                                  .max_iterations = t->options.max_iterations,
                                  .matrix_sign = solver->setup.a.sign,
                                  .matrix_exponent = solver->setup.a.exponent,
                                  .log = solver->work.board->log,
                                  .iterations = iterations};
    use_method(t, method);
    send_state(t);
    return run_round(t, &method->openings[t->options.use_guess != 0]);
}

static void refuse_vectors(struct queue *queue, const struct cg_state *s)
{
    if (s->first_bad_b >= 0)
        fail(queue, CGSOLVE_INVALID_RHS, "b holds NaN or Inf in row %d, and must be finite",
             s->first_bad_b);
    else if (s->first_bad_guess >= 0)
        fail(queue, CGSOLVE_INVALID_GUESS, "x0 holds NaN or Inf in row %d, and must be finite",
             s->first_bad_guess);
    else
        fail(queue, CGSOLVE_NOT_DEFINITE,
             "row %d of the matrix is empty while b is not zero there, so the matrix is not "
             "definite and there is no solution; put 1 on that diagonal",
             s->first_unsolvable);
}

/* Goes on from a first round that has been run. */
static struct verdict run_later_rounds(struct attempt *t)
{
    const struct setup *setup = &t->solver->setup;
    struct cg_state *s = t->state;
    struct verdict verdict = {FINISH};
    double start_norm = s->first_norm;
    do {
        const struct round round = {.a = &setup->a,
                                    .start_norm = start_norm,
                                    .single = t->method->single,
                                    .retraced = verdict.next == RETRACE,
                                    .interrupted = t->interrupted,
                                    .can_change = can_change(t),
                                    .found_indefinite = setup->m.found_indefinite};
        verdict = verdict_on(s, &round);
        if (verdict.next == FINISH || verdict.next == START_OVER)
            break;
        if (verdict.next == CHANGE_METHOD) {
            t->warnings |= round.single ? CGSOLVE_FINISHED_IN_DOUBLE : CGSOLVE_FINISHED_WITH_JACOBI;
            use_method(t, t->method + 1);
        }
        if (s->skip_keep)
            run_loop(&t->solver->queue, &t->method->return_to_best);
        start_norm = s->best_norm;
        begin_round(s, verdict.goal);
        send_state(t);
    } while (run_round(t, &t->method->new_round));
    return verdict;
}

static void copy_vector(struct attempt *t, double *to, const double *from)
{
    copy_bytes(&t->solver->queue, to, from, t->solver->setup.a.n * sizeof *to);
}

/* Runs Jacobi just as if it had been asked for, and keeps the better x. */
static struct verdict start_over(struct attempt *t)
{
    double *between = t->solver->work.r, *spare = t->solver->setup.m.spare;
    const struct cg_state before = *t->state;
    copy_vector(t, between, t->x);
    if (t->options.use_guess)
        copy_vector(t, t->x, spare);
    copy_vector(t, spare, between);

    t->warnings |= CGSOLVE_FINISHED_WITH_JACOBI;
    if (!run_first_round(t, t->method + 1, before.iterations))
        return (struct verdict){FINISH};
    const struct verdict verdict = run_later_rounds(t);
    if (before.best_norm < t->state->best_norm) {
        copy_vector(t, t->x, spare);
        t->state->best_norm = before.best_norm;
        t->state->kept = before.kept;
        report(t);
    }
    return verdict;
}

static struct verdict run_rounds(struct attempt *t)
{
    cgsolve_solver *solver = t->solver;
    if (t->options.use_guess && solver->setup.m.spare)
        copy_vector(t, solver->setup.m.spare, t->x);
    bool alive = run_first_round(t, solver->setup.methods, 0);
    if (!alive && ok(&solver->queue) && !t->state->refused) {
        t->warnings |= CGSOLVE_GUESS_DROPPED;
        t->options.use_guess = false;
        alive = run_first_round(t, solver->setup.methods, 0);
    }
    if (t->state->refused)
        refuse_vectors(&solver->queue, t->state);
    const struct verdict verdict = alive ? run_later_rounds(t) : (struct verdict){FINISH};
    return verdict.next == START_OVER ? start_over(t) : verdict;
}

static cgsolve_result result_of(const struct attempt *t, struct verdict verdict)
{
    const struct cg_state *s = t->state;
    const double relative = s->b_norm > 0 ? s->best_norm / s->b_norm : 0;
    const bool swamped = s->soft_b_norm < 0x1p-10 * s->b_norm;
    /* One Jacobi step would move some x_i by far more than the residual suggests. */
    const bool inaccurate = verdict.reason == CGSOLVE_CONVERGED &&
                            s->kept.roughness > larger(0x1p-10, 0x1p10 * relative);
    return (cgsolve_result){.reason = (int32_t)verdict.reason,
                            .warnings = t->warnings | t->solver->setup.a.warnings |
                                        (swamped ? CGSOLVE_SWAMPED_RHS : 0) |
                                        (inaccurate ? CGSOLVE_INACCURATE_SOLUTION : 0),
                            .iterations = s->iterations,
                            .residual_norm = scaled(s->best_norm, s->b_out),
                            .relative_residual = relative,
                            .preconditioner = (int32_t)t->method->preconditioner,
                            .precision = t->method->single ? CGSOLVE_SINGLE : CGSOLVE_DOUBLE,
                            .explanation = verdict.explanation};
}

cgsolve_status cgsolve_solve(cgsolve_solver *solver, const double *b, double *x,
                             const cgsolve_solve_options *options, cgsolve_result *result,
                             cgsolve_error *error)
{
    if (!solver || !b || !x)
        return refuse(error, CGSOLVE_INVALID_ARGUMENT, "solver, b or x is NULL");
    struct queue *queue = &solver->queue;
    const double started = seconds_now();
    enter(queue);
    struct attempt t = {solver, .b = b, .x = x, .state = &solver->board.state, .reported = -1};
    take_options(&t, options);
    cgsolve_result own = {0};
    TAKE_STRUCT(queue, cgsolve_result, solve_seconds, &own, result);

    const size_t bytes = solver->setup.a.n * sizeof *x;
    if (!on_device(queue, b) || overlap(b, x, bytes)) {
        copy_bytes(queue, solver->work.b, b, bytes);
        t.b = solver->work.b;
    }
    if (!on_device(queue, x)) {
        copy_bytes(queue, solver->work.x, x, t.options.use_guess ? bytes : 0);
        t.x = solver->work.x;
    }

    const struct verdict verdict = run_rounds(&t);
    copy_bytes(queue, x, t.x, t.x != x ? bytes : 0);
    if (ok(queue)) {
        solver->coefficients.energy = t.state->kept.energy;
        own = result_of(&t, verdict);
        own.solve_seconds = seconds_now() - started;
        give_struct(result, &own, sizeof own);
    }
    return leave(queue, error);
}
