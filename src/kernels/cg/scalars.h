/* The scalar side of CG: alpha, beta and the stopping tests. It runs on the device. */
#pragma once

#include "kernels/cg/kernels.h"
#include "kernels/cg/tolerance.h"
#include "kernels/runtime/compensated.h"

/* A curvature must be this many times its own noise below zero to prove the matrix indefinite. */
#define CLEARLY_NEGATIVE 1024

enum { WARMING_UP = 4 }; /* iterations that a restart has beyond its slowest pace */

ROW void end_restart(struct cg_state *s, enum stop why)
{
    s->stop = why;
    s->skip_check = s->skip_known = 0;
}

/* Readies a restart that starts from the best x and aims at `goal`, in the solve's units. */
ROW void begin_restart(struct cg_state *s, double goal)
{
    const int exponent = exponent_of(s->best_norm);
    s->r_in = power_of_two(1, -exponent);
    s->r_out = power_of_two(1, exponent);
    s->goal = larger(scaled(goal, s->r_in), s->reduction * scaled(s->best_norm, s->r_in));
    s->lowest_norm = s->milestone_norm = DBL_MAX;
    s->directions = s->milestone = s->excused = 0;
    s->first_null_norm = s->accepted.null_norm;
    const int halvings = -exponent_of(s->goal);
    s->most_directions =
        s->slowest_pace > 0 ? WARMING_UP + (int64_t)(s->slowest_pace * halvings) : INT64_MAX;
    s->alpha = s->older_alpha = s->beta = s->rz = s->length = 0;
    s->least_curvature = DBL_MAX;
    s->most_curvature = 0;
    s->stop = RUNNING;
    s->skip_check = s->skip_accept = s->skip_known = 1;
}

ROW void choose_units(struct cg_state *s, double largest)
{
    s->b_norm = largest; /* so far, all that matters is whether b is zero */
    const int exponent = largest > 0 ? exponent_of(largest) : s->given_exponent;
    s->b.scale = power_of_two(1, -exponent);
    s->b_out = power_of_two(1, exponent);
    s->x_in = power_of_two(s->matrix_sign, s->matrix_exponent - exponent);
    s->x_out = power_of_two(s->matrix_sign, exponent - s->matrix_exponent);
    const int apart = (int)smaller(larger(exponent - s->given_exponent, -2000), 2000);
    s->to_whole = power_of_two(1, apart);
    s->from_whole = power_of_two(1, -apart);
}

ROW void survey_rhs(struct cg_state *s, const double *totals)
{
    s->first_bad_b = flagged_row(totals[RHS_FIRST_NOT_FINITE]);
    s->first_bad_guess = flagged_row(totals[RHS_FIRST_BAD_GUESS]);
    s->first_unsolvable = flagged_row(totals[RHS_FIRST_UNSOLVABLE]);
    s->refused = s->first_bad_b >= 0 || s->first_bad_guess >= 0 || s->first_unsolvable >= 0;
    s->stop = NOT_STARTED;
    s->skip_check = s->skip_accept = 1;
    s->skip_known = s->refused;

    const double largest = totals[RHS_LARGEST];
    s->given_exponent = largest > 0 ? exponent_of(largest) : s->matrix_exponent;
    s->given.scale = power_of_two(1, -s->given_exponent);
    s->given_out = power_of_two(1, s->given_exponent);
    choose_units(s, largest);
}

ROW void measure_given(struct cg_state *s, double squares)
{
    s->given_norm = sqrt(squares);
    s->allowed = larger(s->rtol * s->given_norm, scaled(s->atol, s->given.scale));
}

ROW void measure_lifted(struct cg_state *s, const double *totals)
{
    measure_given(s, totals[GIVEN_SQUARES]);
    choose_units(s, totals[LIFTED_LARGEST]);
    if (totals[LIFTED_OVERFLOWS] > 0) {
        s->stop = OVERFLOWED;
        s->refused = s->skip_known = 1;
    }
}

ROW void measure_rhs(struct cg_state *s, const double *totals)
{
    if (s->b.values == s->given.values)
        measure_given(s, totals[B_SQUARES]);
    s->b_norm = sqrt(totals[B_SQUARES]);
    s->soft_b_norm = sqrt(totals[SOFT_B_SQUARES]);
    choose_own_tolerance(s);
}

/* The residual at hand is b less its means. */
ROW void measure_projected(struct cg_state *s, const double *totals)
{
    s->accepted = s->checked;
    s->imbalance = s->checked.null_norm;
    s->b_norm = true_norm(totals);
    choose_own_tolerance(s);
}

ROW void start_from(struct cg_state *s, double norm)
{
    s->first_norm = s->best_norm = norm;
    choose_tolerance(s);
    if (is_finite(norm) && norm > s->tolerance)
        begin_restart(s, s->tolerance);
}

/* The stopping test. The first of a restart comes before any direction, and is no iteration. */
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
    return s->directions > 0 ? rz / s->rz : 0;
}

ROW double next_alpha(const struct cg_state *s, double pq)
{
    return s->rz / pq;
}

ROW void choose_beta(struct cg_state *s, double rz)
{
    if (!is_finite(rz) || rz <= 0) {
        end_restart(s, !is_finite(rz) && s->always_positive ? OVERFLOWED : BROKE_DOWN);
        return;
    }
    s->beta = next_beta(s, rz);
    s->rz = rz;
    s->length = fma(s->beta * s->beta, s->length, rz);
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

ROW void note_quality(struct cg_state *s, const double *totals)
{
    s->checked.energy = totals[ENERGY];
    s->checked.largest_x = totals[LARGEST_X];
    s->checked.jacobi_change = totals[LARGEST_CHANGE];
    s->checked.floor = UNIT_ROUNDOFF * sqrt(totals[TERM_SQUARES]);
    s->checked.noise = totals[NOISE];
}

ROW void note_means(struct cg_state *s, const double *totals)
{
    s->checked.null_norm = sqrt(totals[RESULT_SQUARES]);
    s->checked.left_norm = sqrt(totals[LEFT_SQUARES]);
    s->checked.means_norm = /* the squares may underflow */
        larger(sqrt(totals[MEAN_SQUARES]), totals[LARGEST_MEAN]);
}

/* The totals are those of the last step that changed the residual. */
ROW void finish_check(struct cg_state *s, const double *totals)
{
    if (!s->amended)
        note_quality(s, totals);
    s->checked_norm = true_norm(totals) + s->checked.noise;
}

/* A guess whose own rounding outweighs b has swallowed it, and counts as one that overflows. */
ROW void start_from_guess(struct cg_state *s, const double *totals)
{
    finish_check(s, totals);
    s->accepted = s->checked;
    s->first_floor = s->checked.floor;
    choose_tolerance(s);
    const bool swallows =
        s->checked_norm > s->tolerance && s->checked.floor > joined(s->b_norm, s->imbalance);
    start_from(s, swallows ? (double)INFINITY : s->checked_norm);
}

/* A restart that was cut short keeps its work even if the residual grew, for the error did not. */
ROW bool is_better(const struct cg_state *s)
{
    const bool lower = s->checked_norm < s->best_norm;
    if (s->polishing)
        return lower && whole_norm(s, s->checked_norm, &s->checked) <= s->allowed;
    return lower ||
           ((s->stop == OUT_OF_ITERATIONS || s->stop == HALTED) && is_finite(s->checked_norm));
}

ROW void check_residual(struct cg_state *s, const double *totals)
{
    finish_check(s, totals);
    s->skip_check = 1;
    if (is_better(s)) {
        s->best_norm = s->checked_norm;
        s->skip_accept = 0;
        s->accepted = s->checked;
        choose_tolerance(s);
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
    case CHOOSE_BETA:
        choose_beta(s, totals[0]);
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
