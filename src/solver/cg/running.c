/* Running one restart on the device, up to the check of its x. */
#include "kernels/cg/scalars.h"
#include "solver/cg/solve.h"

static void send_state(struct solve *t)
{
    queue_copy(t->queue, &t->work->on_device->state, t->state, sizeof *t->state);
}

/* Checks the candidate if the restart has ended, and waits for the device. Returns false if the
 * queue has failed, the input is refused, or the guess has swallowed b. */
static bool poll(struct solve *t)
{
    plan_run(&t->configuration->check);
    queue_copy(t->queue, &t->work->polled, t->work->on_device, sizeof t->work->polled);
    if (!queue_ok(t->queue) || t->state->refused || !is_finite(t->state->first_norm))
        return false;
    report_progress(t);
    return true;
}

static bool end_for(struct solve *t, enum stop why)
{
    end_restart(t->state, why);
    send_state(t);
    return poll(t);
}

/* The share of p.Dp that rounding may leave in p.Ap. */
static const double curvature_noise[] = {[F64] = 0x1p-46, [F32] = 0x1p-20};

/* A direction that has grown along a null vector may have a negative p.Ap by rounding alone. */
static bool is_clearly_negative(struct solve *t)
{
    const struct restart in = {&t->work->on_device->state, t->configuration->v,
                               .diagonal = t->a->known.diagonal};
    if (!in.diagonal)
        return true;
    const double noise = curvature_noise[in.v.type];
    const struct step weigh = STEP(WEIGH_DIRECTION, vector_shape(t->a->n, F64), in);
    return -t->state->pq > noise * queue_measure(t->queue, weigh).of[P_DOT_DP];
}

static bool run_restart(struct solve *t, const struct plan *beginning)
{
    plan_run(beginning);
    for (;;) {
        plan_run(&t->configuration->iterations);
        if (!poll(t))
            return false;
        if (t->state->stop == INDEFINITE)
            return end_for(t, is_clearly_negative(t) ? INDEFINITE : SINGULAR);
        if (t->state->stop)
            return true;
        if (t->interrupted)
            return end_for(t, HALTED);
    }
}

bool run_first_restart(struct solve *t, const struct configuration *configuration,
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

void return_to_best(struct solve *t)
{
    if (t->state->skip_accept) /* the candidate was rejected */
        plan_run(&t->configuration->return_to_best);
}

bool restart_towards(struct solve *t, double goal)
{
    return_to_best(t);
    begin_restart(t->state, goal);
    send_state(t);
    return run_restart(t, &t->configuration->restart);
}

/* As the end of a restart that has corrected nothing. */
bool check_moved_x(struct solve *t)
{
    struct cg_state *s = t->state;
    queue_zero(t->queue, t->work->v.x, t->a->n * sizeof(double));
    s->alpha = s->older_alpha = 0;
    s->best_norm = INFINITY;
    return end_for(t, PASSED);
}
