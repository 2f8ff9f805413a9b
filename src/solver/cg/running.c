/* Running one restart on the device, up to the check of its x. */
#include "kernels/cg/scalars.h"
#include "solver/cg/solve.h"

static void send_state(struct solve *t)
{
    queue_copy(t->queue, &t->work->on_device->state, t->state, sizeof *t->state);
}

static void read_state(struct solve *t)
{
    queue_copy(t->queue, &t->work->polled, t->work->on_device, sizeof t->work->polled);
}

/* Checks the candidate if the restart has ended, and waits for the device. If that is not `likely`,
 * a look first costs less than the check's steps would in doing nothing. Returns false if the queue
 * has failed, the input is refused, or the guess has swallowed b. */
static bool poll(struct solve *t, bool likely)
{
    if (!likely)
        read_state(t);
    if (likely || t->state->stop) {
        plan_run(&t->configuration->check);
        read_state(t);
    }
    if (!queue_ok(t->queue) || t->state->refused || !is_finite(t->state->first_norm))
        return false;
    report_progress(t);
    return true;
}

bool is_iterating(struct solve *t)
{
    if (!t->state->stop)
        read_state(t);
    if (!queue_ok(t->queue) || t->state->stop)
        return false;
    report_progress(t);
    return true;
}

static bool end_for(struct solve *t, enum stop why)
{
    end_restart(t->state, why);
    send_state(t);
    return poll(t, true);
}

/* The share of p.Dp that rounding may leave in p.Ap. */
static const double curvature_noise[] = {[F64] = 0x1p-46, [F32] = 0x1p-20};

/* A direction that has grown along a null vector may have a negative p.Ap by rounding alone. */
static bool is_clearly_negative(struct solve *t)
{
    const struct restart in = {&t->work->on_device->state, t->configuration->cg.v,
                               .diagonal = t->a->known.diagonal};
    if (!in.diagonal)
        return true;
    const double noise = curvature_noise[in.v.type];
    const struct step weigh = STEP(WEIGH_DIRECTION, all_rows(t->a, F64), in);
    return -t->state->pq > noise * queue_measure(t->queue, weigh).of[P_DOT_DP];
}

struct batch {
    int iterations;
    bool is_last;
};

/* Of a restart in mixed precision, if each iteration multiplies the residual by `gain`. */
static int iterations_left(const struct cg_state *s, double gain, int most)
{
    int count = 1;
    for (double norm = s->norm;
         count < most && !is_last_step(s, norm, gain) && gain * norm > s->goal; norm *= gain)
        count++;
    return count;
}

/* What a restart in mixed precision still needs, if it goes rather better than it last did. To run
 * one iteration too many would cost far more than to poll again. */
static struct batch batch_ahead(const struct cg_state *s, int most)
{
    enum { BEFORE_A_GAIN = 2 };
    if (s->directions == 0 && s->carried == 0)
        return (struct batch){most < BEFORE_A_GAIN ? most : BEFORE_A_GAIN};
    const int iterations = iterations_left(s, 0.75 * s->gain, most);
    return (struct batch){iterations, iterations_left(s, s->gain, most + 1) <= iterations};
}

/* Returns whether the restart is likely to end within it. */
static bool run_batch(struct solve *t, int most)
{
    const struct configuration *c = t->configuration;
    const struct cg_state *s = t->state;
    if (!c->fine_parts) {
        plan_run(&c->iterations);
        return true;
    }
    /* Coarse levels run even after a stop, which on a good guess comes before the first poll. */
    if (t->options.use_guess && s->goal == 0)
        return false;
    const int64_t allowed = s->max_iterations - s->iterations;
    const struct batch batch = batch_ahead(s, 0 < allowed && allowed < most ? (int)allowed : most);
    for (int k = 0; k < batch.iterations; k++) {
        const int64_t done = s->directions + k;
        plan_run(&c->iterations);
        if (done > 0 && done % s->ring_size == 0)
            plan_run(&c->spill);
        plan_run(&c->fine_parts[(s->slot + k) % s->ring_size][done % 2]);
    }
    return batch.is_last;
}

static bool run_observed(struct solve *t)
{
    const int64_t before = t->state->iterations;
    if (t->configuration->fine_parts)
        run_batch(t, 1);
    else
        run_one_iteration(t);
    read_state(t);
    if (t->state->iterations > before)
        show_iterate(t);
    return t->state->stop;
}

/* It may have ended already, while it ran abreast of others. */
static bool run_restart(struct solve *t)
{
    for (;;) {
        const bool likely =
            t->state->stop ||
            (t->options.observer ? run_observed(t) : run_batch(t, t->configuration->most_in_batch));
        if (!poll(t, likely))
            return false;
        if (t->state->stop == INDEFINITE)
            return end_for(t, is_clearly_negative(t) ? INDEFINITE : SINGULAR);
        if (t->state->stop)
            return true;
        if (t->interrupted)
            return end_for(t, HALTED);
    }
}

void open_first_restart(struct solve *t, const struct configuration *configuration,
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
                                  .x_is_zero = !t->options.use_guess,
                                  .iterations = iterations,
                                  .has_q_units = !t->a->known.unscaled};
    configure(t, configuration);
    send_state(t);
    plan_run(&configuration->openings[t->options.use_guess != 0]);
}

bool run_first_restart(struct solve *t)
{
    const bool alive = run_restart(t);
    const bool unwritten =
        !t->options.use_guess && !t->plans->extras->lifted && t->state->skip_accept;
    if (unwritten && !t->state->refused)
        queue_zero(t->queue, t->x, t->a->n * sizeof *t->x);
    return alive;
}

void return_to_best(struct solve *t)
{
    if (t->state->skip_accept) /* the candidate was rejected */
        plan_run(&t->configuration->return_to_best);
}

static bool run_later_restart(struct solve *t)
{
    send_state(t);
    plan_run(&t->configuration->restart);
    return run_restart(t);
}

bool restart_towards(struct solve *t, double goal)
{
    return_to_best(t);
    begin_restart(t->state, goal);
    return run_later_restart(t);
}

/* A true residual up to this many times the last updated one still suits the direction. */
#define REPLACEABLE 2

bool go_on_towards(struct solve *t, double goal)
{
    struct cg_state *s = t->state;
    const struct cg_state before = *s;
    if (s->ring_size == 0 || s->stop != PASSED || s->skip_accept ||
        s->best_norm > REPLACEABLE * scaled(s->norm, s->r_out))
        return restart_towards(t, goal);
    begin_restart(s, goal);
    s->carried = scaled(scaled(1, before.r_out), s->r_in);
    s->rz = before.rz * s->carried * s->carried;
    s->length = before.length * s->carried * s->carried;
    s->beta = before.beta;
    s->gain = before.gain;
    return run_later_restart(t);
}

/* As the end of a restart that has corrected nothing. */
bool check_moved_x(struct solve *t)
{
    struct cg_state *s = t->state;
    queue_zero(t->queue, t->work->v.x, t->a->n * sizeof(double));
    s->alpha = s->older_alpha = s->norm = 0;
    s->x_is_zero = false;
    empty_ring(s);
    s->best_norm = INFINITY;
    return end_for(t, PASSED);
}
