/* The scalar side of CG: alpha, beta and the stopping tests. It runs on the device. */
#pragma once

#include "kernels/callers/scalars.h"
#include "kernels/cg/restart_scalars.h"

/* A curvature must be this many times its own noise below zero to prove the matrix indefinite. */
#define CLEARLY_NEGATIVE 1024

ROW void count_iteration(struct cg_state *s, double norm)
{
    s->iterations++;
    const struct log_entry entry = {scaled(norm, s->r_out), s->alpha, s->beta,
                                    scaled(scaled(s->alpha * s->rz, s->r_out), s->r_out)};
    if (s->log)
        s->log[s->iterations % LOG_LENGTH] = entry;
}

/* The stopping test. The first of a restart comes before any direction, and is no iteration. */
ROW void test(struct cg_state *s, double rr)
{
    const double norm = sqrt(rr);
    if (s->directions > 0)
        count_iteration(s, norm);
    s->lowest_norm = smaller(norm, s->lowest_norm);
    if (norm <= s->milestone_norm / 2) {
        s->milestone_norm = norm;
        s->milestone = s->directions;
    }

    if (!is_finite(norm))
        end_restart(s, OVERFLOWED);
    else if (s->directions > 0 && norm <= s->goal)
        end_restart(s, PASSED);
    else if (s->iterations >= s->max_iterations)
        end_restart(s, OUT_OF_ITERATIONS);
    else if (s->directions - s->milestone > s->patience || s->directions > s->most_directions)
        end_restart(s, NO_HEADWAY);
}

ROW double next_beta(const struct cg_state *s, double rz)
{
    return s->directions > 0 || s->carried > 0 ? rz / s->rz : 0;
}

ROW double next_alpha(const struct cg_state *s, double pq)
{
    return s->rz / pq;
}

/* Notay's flexible beta, which makes p conjugate to the last one even if M has changed. It is
 * z.(r - previous r) / previous r.z, and so the usual one if M has not. */
ROW double flexible_beta(const struct cg_state *s, double qz)
{
    return next_beta(s, -s->alpha * qz);
}

ROW void turn_by(struct cg_state *s, double beta, double rz)
{
    if (!is_finite(rz) || rz <= 0) {
        end_restart(s, !is_finite(rz) && s->always_positive ? OVERFLOWED : BROKE_DOWN);
        return;
    }
    s->beta = beta;
    s->rz = rz;
    s->length = fma(s->beta * s->beta, s->length, rz);
}

ROW void choose_beta(struct cg_state *s, double rz)
{
    turn_by(s, next_beta(s, rz), rz);
}

/* The curvature p.Ap / p.Mp lies between the extreme eigenvalues of the preconditioned matrix. */
ROW void choose_alpha(struct cg_state *s, double pq)
{
    const bool excused = pq < 0 && s->excused < s->excuses;
    const double alpha = next_alpha(s, pq), curvature = (excused ? -pq : pq) / s->length;
    s->excused += excused;
    s->directions++;
    s->pq = pq;
    s->least_curvature = smaller(curvature, s->least_curvature);
    s->most_curvature = smaller(larger(curvature, s->most_curvature), s->curvature_cap);
    const double noise = s->flatness * s->most_curvature;

    if (!is_finite(pq))
        end_restart(s, OVERFLOWED);
    else if (curvature < -CLEARLY_NEGATIVE * noise)
        s->stop = INDEFINITE; /* the host weighs the evidence before the check overwrites p */
    else if (s->least_curvature <= noise)
        end_restart(s, SINGULAR);
    s->older_alpha = s->alpha;
    s->alpha = s->stop ? 0 : alpha;
}

/* In mixed precision, r is replaced one step after it has fallen this far from its peak, which is
 * about as far as it can be trusted, and at least this far from its start, which is near 1. */
#define REPLACEMENT_FALL 0x1p-10
#define LEAST_FALL 0x1p-4

ROW void test_on_descent(struct cg_state *s, double rr, double fine_rz)
{
    const double norm = sqrt(rr);
    s->gain = s->directions > 0 ? smaller(norm / s->norm, 1) : s->gain;
    s->norm = norm;
    s->peak_norm = larger(norm, s->peak_norm);
    s->fine_rz = fine_rz;
    test(s, rr);
}

/* A beta that leaps by more than this at a replacement shows that r had drifted. The old direction
 * would then swamp the new one, and CG never recovers from that. */
#define MOST_LEAP 4

ROW void beta_from_coarse(struct cg_state *s, double coarse_rz)
{
    const double rz = s->fine_rz + coarse_rz;
    if (s->directions == 0 && rz > MOST_LEAP * s->beta * s->rz)
        s->carried = 0;
    choose_beta(s, rz);
    s->float_beta = (float)(s->directions > 0 ? s->beta : s->beta * s->carried);
}

/* Whether the step from a residual of this norm is to be the last of its restart. */
ROW bool is_last_step(const struct cg_state *s, double norm, double gain)
{
    const bool drifts = norm < smaller(REPLACEMENT_FALL * s->peak_norm, LEAST_FALL);
    return gain * norm < s->goal / 2 || (drifts && gain * norm > 4 * s->goal);
}

/* The check forms a residual anyway, so the last iteration of a restart need not. */
ROW void alpha_and_forecast(struct cg_state *s, double pq)
{
    if (s->directions > 0 && s->directions % s->ring_size == 0) {
        empty_ring(s);
        s->spilled = true;
    }
    choose_alpha(s, pq);
    s->float_alpha = s->steps[s->slot] = (float)s->alpha;
    s->slot = (s->slot + 1) % s->ring_size;
    if (s->stop == INDEFINITE) /* float proves nothing */
        end_restart(s, BROKE_DOWN);

    if (!s->stop && is_last_step(s, s->norm, s->gain)) {
        count_iteration(s, s->gain * s->norm);
        s->foreseen = true;
        end_restart(s, PASSED);
    }
}

/* A kernel with one total has it first: r.z for beta, and p.q for alpha. */
ROW void update_scalars(int which, struct cg_state *s, const double *totals)
{
    switch ((enum cg_update)which) {
    case CHOOSE_UNITS:
        survey_rhs(s, totals);
        break;
    case MEASURE_LIFTED:
        measure_lifted(s, totals);
        break;
    case MEASURE_RHS:
    case START_FROM_ZERO:
        measure_rhs(s, totals);
        if (which == START_FROM_ZERO)
            start_from(s, s->b_norm);
        break;
    case MEASURE_PROJECTED:
    case START_FROM_PROJECTED:
        measure_projected(s, totals);
        if (which == START_FROM_PROJECTED)
            start_from(s, s->b_norm);
        break;
    case START_FROM_GUESS:
        start_from_guess(s, totals);
        break;
    case CHOOSE_Z_UNITS:
        if (!s->stop)
            choose_z_units(s, totals);
        break;
    case CHOOSE_Q_UNITS:
        if (!s->stop)
            choose_q_units(s, totals);
        break;
    case CHOOSE_BETA:
        choose_beta(s, totals[0]);
        break;
    case CHOOSE_FLEXIBLE_BETA:
        turn_by(s, flexible_beta(s, totals[Q_DOT_Z]), totals[NEW_RZ]);
        break;
    case CHOOSE_ALPHA:
        choose_alpha(s, totals[0]);
        break;
    case TEST:
        test(s, totals[R_DOT_R]);
        break;
    case TEST_AND_BETA_FROM_RR:
    case TEST_AND_BETA_FROM_RZ:
        test(s, totals[R_DOT_R]);
        if (!s->stop)
            choose_beta(s, totals[which == TEST_AND_BETA_FROM_RZ ? R_DOT_Z : R_DOT_R]);
        break;
    case TEST_ON_DESCENT:
        test_on_descent(s, totals[R_DOT_R], totals[R_DOT_Z]);
        break;
    case BETA_FROM_COARSE:
        beta_from_coarse(s, totals[0]);
        break;
    case ALPHA_AND_FORECAST:
        alpha_and_forecast(s, totals[0]);
        break;
    case NOTE_QUALITY:
        note_quality(s, totals);
        s->checked.noise += 2 * UNIT_ROUNDOFF * true_norm(totals); /* r's last digits now count */
        s->amended = true;
        break;
    case NOTE_MEANS:
        note_means(s, totals);
        break;
    case NOTE_KNOWN_NORM:
        s->known_norm = true_norm(totals);
        choose_tolerance(s);
        break;
    case CHECK_RESIDUAL:
        check_residual(s, totals);
        break;
    }
}
