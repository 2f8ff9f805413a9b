/* The scalar side of CG: what is decided from each step's totals. It runs on the device. */
#ifndef KERNELS_DECISIONS_H
#define KERNELS_DECISIONS_H

#include "kernels/inputs/cg.h"

ROW void end_round(struct cg_state *s, enum stop why)
{
    s->stop = why;
    s->skip_check = 0;
}

/* Readies a round that starts from the best x and aims at `goal`, in the solve's units. */
ROW void begin_round(struct cg_state *s, double goal)
{
    const int exponent = exponent_of(s->best_norm);
    s->r_in = power_of_two(1, -exponent);
    s->r_out = power_of_two(1, exponent);
    s->goal = larger(scaled(goal, s->r_in), s->reduction * scaled(s->best_norm, s->r_in));
    s->lowest_norm = s->milestone_norm = DBL_MAX;
    s->directions = s->milestone = 0;
    s->alpha = s->older_alpha = s->beta = s->rz = s->length = 0;
    s->least_curvature = DBL_MAX;
    s->most_curvature = 0;
    s->stop = RUNNING;
    s->skip_check = s->skip_keep = 1;
}

ROW void choose_units(struct cg_state *s, const double *totals)
{
    s->first_bad_b = flagged_row(totals[RHS_FIRST_NOT_FINITE]);
    s->first_bad_guess = flagged_row(totals[RHS_FIRST_BAD_GUESS]);
    s->first_unsolvable = flagged_row(totals[RHS_FIRST_UNSOLVABLE]);
    s->refused = s->first_bad_b >= 0 || s->first_bad_guess >= 0 || s->first_unsolvable >= 0;
    s->stop = NOT_STARTED;
    s->skip_check = s->skip_keep = 1;

    s->b_norm = totals[RHS_LARGEST]; /* so far, all that matters is whether b is zero */
    const int exponent = s->b_norm > 0 ? exponent_of(s->b_norm) : s->matrix_exponent;
    s->b_in = power_of_two(1, -exponent);
    s->b_out = power_of_two(1, exponent);
    s->x_in = power_of_two(s->matrix_sign, s->matrix_exponent - exponent);
    s->x_out = power_of_two(s->matrix_sign, exponent - s->matrix_exponent);
}

ROW void measure_rhs(struct cg_state *s, const double *totals)
{
    s->b_norm = sqrt(totals[0]);
    s->soft_b_norm = sqrt(totals[1]);
    s->b_sum = totals[2];
    s->tolerance = larger(s->rtol * s->b_norm, scaled(s->atol, s->b_in));
}

ROW void start_from(struct cg_state *s, double norm)
{
    s->first_norm = s->best_norm = norm;
    if (is_finite(norm) && norm > s->tolerance)
        begin_round(s, s->tolerance);
}

ROW double true_norm(const double *totals)
{
    if (totals[SQUARES] < TINY * TINY)
        return sqrt(totals[MAGNIFIED_SQUARES]) / MAGNIFICATION;
    return sqrt(totals[SQUARES]);
}

/* After r has moved. The first pass of a round has no direction yet, and moves nothing. */
ROW void test(struct cg_state *s, double rr)
{
    const double norm = sqrt(rr);
    if (s->directions > 0) {
        s->iterations++;
        const struct log_entry entry = {scaled(norm, s->r_out), s->alpha, s->beta,
                                        scaled(scaled(s->alpha * s->rz, s->r_out), s->r_out)};
        if (s->log)
            s->log[s->iterations % LOG_LENGTH] = entry;
    }
    s->lowest_norm = smaller(norm, s->lowest_norm);
    if (norm <= s->milestone_norm / 2) {
        s->milestone_norm = norm;
        s->milestone = s->directions;
    }

    if (!is_finite(norm))
        end_round(s, OVERFLOWED);
    else if (s->directions > 0 && norm <= s->goal)
        end_round(s, PASSED);
    else if (s->iterations >= s->max_iterations)
        end_round(s, OUT_OF_ITERATIONS);
    else if (s->directions - s->milestone > s->patience)
        end_round(s, NO_HEADWAY);
}

ROW double next_beta(const struct cg_state *s, double rz)
{
    return s->directions > 0 ? rz / s->rz : 0;
}

ROW double next_alpha(const struct cg_state *s, double pq)
{
    return s->rz / pq;
}

ROW void choose_beta(struct cg_state *s, double rz, enum stop if_not_finite)
{
    if (!is_finite(rz) || rz <= 0) {
        end_round(s, is_finite(rz) ? BROKE_DOWN : if_not_finite);
        return;
    }
    s->beta = next_beta(s, rz);
    s->rz = rz;
    s->length = fma(s->beta * s->beta, s->length, rz);
}

/* The curvature p.Ap / p.Mp lies between the extreme eigenvalues of the preconditioned matrix. */
ROW void choose_alpha(struct cg_state *s, double pq)
{
    const double alpha = next_alpha(s, pq), curvature = pq / s->length;
    s->directions++;
    s->least_curvature = smaller(curvature, s->least_curvature);
    s->most_curvature = smaller(larger(curvature, s->most_curvature), s->curvature_cap);
    const double noise = s->flatness * s->most_curvature;

    if (!is_finite(pq))
        end_round(s, OVERFLOWED);
    else if (curvature < -1024 * noise)
        end_round(s, INDEFINITE);
    else if (s->least_curvature <= noise)
        end_round(s, SINGULAR);
    s->older_alpha = s->alpha;
    s->alpha = s->stop ? 0 : alpha;
}

ROW void note_quality(struct cg_state *s, const double *totals)
{
    s->kept.energy = totals[ENERGY];
    s->kept.floor = 0x1p-53 * sqrt(totals[TERM_SQUARES]);
    s->kept.roughness = totals[LARGEST_X] > 0 ? totals[LARGEST_CHANGE] / totals[LARGEST_X] : 0;
}

/* A round that was cut short keeps its work even if the residual grew, for the error did not. */
ROW void judge(struct cg_state *s, const double *totals)
{
    const bool cut_short = s->stop == OUT_OF_ITERATIONS || s->stop == HALTED;
    s->checked_norm = true_norm(totals);
    s->skip_check = 1;
    if (s->checked_norm < s->best_norm || (cut_short && is_finite(s->checked_norm))) {
        s->best_norm = s->checked_norm;
        s->skip_keep = 0;
        note_quality(s, totals);
    }
}

/* With no preconditioner r.z is r.r, so that step repeats its one total. */
ROW void decide(enum decision decision, struct cg_state *s, const double *totals, int count)
{
    switch (decision) {
    case NOTHING:
        break;
    case CHOOSE_UNITS:
        choose_units(s, totals);
        break;
    case MEASURE_RHS:
        measure_rhs(s, totals);
        break;
    case START_FROM_ZERO:
        measure_rhs(s, totals);
        start_from(s, s->b_norm);
        break;
    case START_FROM_GUESS:
        note_quality(s, totals);
        start_from(s, true_norm(totals));
        break;
    case TEST:
        test(s, totals[0]);
        break;
    case CHOOSE_BETA:
        choose_beta(s, totals[0], BROKE_DOWN);
        break;
    case TEST_AND_CHOOSE_BETA:
        test(s, totals[0]);
        if (!s->stop)
            choose_beta(s, totals[count - 1], OVERFLOWED);
        break;
    case CHOOSE_ALPHA:
        choose_alpha(s, totals[0]);
        break;
    case JUDGE:
        judge(s, totals);
        break;
    }
}

#endif
