/* Conjugate gradients, as steps. The arithmetic is in kernels/rows/iteration.h and system.h, and
 * what happens between the steps in kernels/decisions.h.
 *
 *     descend        r -= alpha q                              stop if |r| is small
 *     precondition   z  = M^-1 r                               beta  = r.z / the last r.z
 *     advance        x += alpha p;  p = z + beta p;  q = Ap    alpha = r.z / p.q
 *
 * A round begins with alpha = beta = 0, and x takes its last step when it is proposed. */
#include "solver/solver.h"

static void append_iteration(struct plan *plan, const struct method *method,
                             const struct preconditioner *m, struct iteration in, void *next_p)
{
    const int n = in.a.n;
    const bool single = method->single;
    void *r = (void *)in.r, *q = (void *)in.q, *x = (void *)in.x;

    struct step descend = {
        DESCEND,           n,          single,
        .backwards = true, .out = {r}, .then = m->append ? TEST : TEST_AND_CHOOSE_BETA,
        .in.iteration = in};
    if (method->stores_q)
        descend.in.shape.form = NO_MATRIX;
    if (m->kind == CGSOLVE_JACOBI || m->narrow_r) {
        descend.kernel = m->narrow_r ? DESCEND_NARROW : DESCEND_JACOBI;
        in.z = descend.out[1] = m->workspace;
    }
    append(plan, descend);

    if (m->append) {
        in.z = m->append(m, plan, r, single);
        plan->steps[plan->count - 1].then = CHOOSE_BETA;
    }

    if (method->fused) {
        append(plan,
               (struct step){m->narrow_r ? ADVANCE_NARROW : ADVANCE, n, single,
                             .out = {next_p, x, q}, .then = CHOOSE_ALPHA, .in.iteration = in});
    } else {
        append(plan, (struct step){m->narrow_r ? TURN_NARROW : TURN, n, single, .out = {next_p, x},
                                   .in.iteration = in});
        append(plan, (struct step){MULTIPLY, n, single, .out = {q}, .then = CHOOSE_ALPHA,
                                   .in.product = {in.a, next_p}});
    }
}

/* The direction that is current after an even or an odd number of steps. */
static double *direction(const struct workspace *work, const struct method *method, int steps)
{
    return work->p[method->fused ? steps % 2 : 0];
}

void plan_iteration(struct setup *setup, const struct workspace *work, struct method *method)
{
    const struct preconditioner jacobi = {CGSOLVE_JACOBI, .workspace = work->z};
    const struct preconditioner *m = method->preconditioner == setup->m.kind ? &setup->m : &jacobi;
    struct cg_state *state = &work->board->state;
    struct iteration in = {method->a,    state,        .r = work->r,
                           .z = work->r, .q = work->q, .x = work->correction};

    struct plan plan = {&setup->plans};
    for (int k = 0; k < 2 && ok(setup->plans.queue); k++) {
        in.p = direction(work, method, k);
        append_iteration(&plan, method, m, in, direction(work, method, k + 1));
    }
    for (int k = 0; k < plan.count; k++) {
        plan.steps[k].state = state;
        plan.steps[k].skip = &state->stop;
    }
    method->loop.steps = plan.steps;
    method->loop.count = plan.count;
}

void queue_iterations(const struct problem *problem)
{
    struct queue *queue = &problem->solver->queue;
    const struct loop *loop = &problem->method->loop;
    if (loop->prepared && ok(queue))
        queue->device->backend->run_prepared(queue, loop);
    for (int k = 0; !loop->prepared && k < loop->repeats; k++)
        run_steps(queue, loop->steps, loop->count);
}

/* Between rounds, two of a round's vectors hold a candidate for x, and its true residual. */
static double *candidate(const struct problem *problem)
{
    return problem->solver->work.r;
}

static double *residual(const struct problem *problem)
{
    return problem->solver->work.p[1];
}

static struct cg_state *state_of(const struct problem *problem)
{
    return &problem->solver->work.board->state;
}

static void queue_step(const struct problem *problem, bool guess, struct step step)
{
    const struct workspace *work = &problem->solver->work;
    const struct stored *a = &problem->solver->setup.a;
    step.rows = a->n;
    step.state = state_of(problem);
    step.in.system = (struct system){
        .a = a->exact,
        .state = step.state,
        .b = problem->b,
        .x = problem->x,
        .candidate = candidate(problem),
        .residual = residual(problem),
        .guess = guess,
        .has_empty_rows = a->has_empty_rows,
        .stiff = a->stiff,
        .single = problem->method->single,
        .correction = work->correction,
        .p = {direction(work, problem->method, 0), direction(work, problem->method, 1)}};
    run_step(&problem->solver->queue, step);
}

/* Leaves the true residual of x, which is zeroed first unless it is a guess. */
static void queue_start(const struct problem *problem, bool guess, enum decision after_b,
                        enum decision after_residual)
{
    const int *refused = &state_of(problem)->refused;
    queue_step(problem, guess,
               (struct step){START, .skip = refused, .then = after_b,
                             .out = {problem->x, candidate(problem), residual(problem)}});
    if (guess)
        queue_step(problem, guess,
                   (struct step){RESIDUAL, .skip = refused, .then = after_residual,
                                 .out = {residual(problem)}});
}

void queue_opening(const struct problem *problem, bool guess)
{
    queue_step(problem, guess, (struct step){SURVEY_RHS, .then = CHOOSE_UNITS});
    queue_start(problem, guess, guess ? MEASURE_RHS : START_FROM_ZERO, START_FROM_GUESS);
}

void queue_return_to_best(const struct problem *problem)
{
    queue_start(problem, true, NOTHING, NOTHING);
}

void queue_round(const struct problem *problem)
{
    const struct workspace *work = &problem->solver->work;
    queue_step(problem, false,
               (struct step){BEGIN, .single = problem->method->single,
                             .skip = &state_of(problem)->stop,
                             .out = {work->r, work->correction, work->p[0], work->q}});
}

/* These do nothing until the round has ended, so the host need not look before queueing them. */
void queue_check(const struct problem *problem)
{
    const struct cg_state *state = state_of(problem);
    queue_step(problem, false,
               (struct step){PROPOSE, .skip = &state->skip_check, .out = {candidate(problem)}});
    queue_step(problem, false,
               (struct step){RESIDUAL, .skip = &state->skip_check, .then = JUDGE,
                             .out = {residual(problem)}});
    queue_step(problem, false, (struct step){KEEP, .skip = &state->skip_keep, .out = {problem->x}});
}
