/* The steps around the iterations: opening a solve, beginning a round, and checking its x. The
 * arithmetic is in kernels/rows/system.h. */
#include "solver/planner.h"

/* Between rounds, two of a round's vectors hold a candidate for x, and its true residual. */
static double *candidate(const struct planner *cg)
{
    return cg->work->r;
}

static double *residual(const struct planner *cg)
{
    return cg->work->p[1];
}

static struct step on_system(const struct planner *cg, bool guess, struct step step)
{
    step.rows = cg->a->n;
    step.state = cg->state;
    step.in.system = (struct system){.a = cg->a->exact,
                                     .state = cg->state,
                                     .candidate = candidate(cg),
                                     .residual = residual(cg),
                                     .guess = guess,
                                     .has_empty_rows = cg->a->has_empty_rows,
                                     .stiff = cg->a->stiff,
                                     .single = cg->method->single,
                                     .in_pairs = cg->method->in_pairs,
                                     .correction = cg->work->correction,
                                     .p = {direction(cg, 0), direction(cg, 1)}};
    return step;
}

/* Leaves the true residual of x, which is zeroed first unless it is a guess. */
static void append_start(struct plan *plan, const struct planner *cg, bool guess,
                         enum decision after_b, enum decision after_residual)
{
    const int *refused = &cg->state->refused;
    const struct step start = {START, .skip = refused, .then = after_b,
                               .out = {candidate(cg), residual(cg)}};
    const struct step check = {RESIDUAL, .skip = refused, .then = after_residual,
                               .out = {residual(cg)}};
    append(plan, on_system(cg, guess, start));
    if (guess)
        append(plan, on_system(cg, guess, check));
}

static void append_round(struct plan *plan, const struct planner *cg)
{
    const struct workspace *work = cg->work;
    const struct step begin = {BEGIN, .single = cg->method->single,
                               .out = {work->r, work->correction, work->p[0], work->q}};
    append(plan, on_system(cg, false, begin));
    append(plan, descend(cg, 0));
}

/* Takes the steps from the plan. Unless they watch something else, they stop with the round. */
static struct loop loop_of(struct plan *plan, const struct planner *cg)
{
    const struct loop loop = {plan->steps, plan->count, .repeats = 1};
    for (int k = 0; k < plan->count; k++) {
        struct step *step = &plan->steps[k];
        step->state = cg->state;
        step->backwards = k % 2;
        if (!step->skip && step->kernel != SURVEY_RHS)
            step->skip = &cg->state->stop;
    }
    *plan = (struct plan){plan->memory};
    return loop;
}

void plan_method(struct setup *setup, const struct workspace *work, struct method *method)
{
    const struct preconditioner jacobi = {CGSOLVE_JACOBI, .workspace = work->z};
    const struct planner cg = {method, &setup->a,
                               method->preconditioner == setup->m.kind ? &setup->m : &jacobi, work,
                               &work->board->state};
    struct plan plan = {&setup->plans};

    for (int guess = 0; guess < 2; guess++) {
        append(&plan, on_system(&cg, guess, (struct step){SURVEY_RHS, .then = CHOOSE_UNITS}));
        append_start(&plan, &cg, guess, guess ? MEASURE_RHS : START_FROM_ZERO, START_FROM_GUESS);
        append_round(&plan, &cg);
        method->openings[guess] = loop_of(&plan, &cg);
    }
    append_start(&plan, &cg, true, NOTHING, NOTHING);
    method->return_to_best = loop_of(&plan, &cg);
    append_round(&plan, &cg);
    method->new_round = loop_of(&plan, &cg);
    append_iterations(&plan, &cg);
    method->iterations = loop_of(&plan, &cg);
}

/* These do nothing until the round has ended, so the host need not look before queueing them. */
void queue_check(cgsolve_solver *solver, const struct method *method, double *x)
{
    struct cg_state *state = &solver->work.board->state;
    const struct planner cg = {method, &solver->setup.a, .work = &solver->work, .state = state};
    const struct step steps[] = {
        {PROPOSE, .skip = &state->skip_check, .out = {candidate(&cg)}},
        {RESIDUAL, .skip = &state->skip_check, .then = JUDGE, .out = {residual(&cg)}},
        {KEEP, .skip = &state->skip_keep, .out = {x}}};
    for (size_t k = 0; k < sizeof steps / sizeof *steps; k++)
        run_step(&solver->queue, on_system(&cg, false, steps[k]));
}
