/* The scalar side of restart.h: opening a solve, beginning a restart, and judging its candidate. */
#pragma once

#include "kernels/cg/kernels.h"
#include "kernels/cg/tolerance.h"
#include "kernels/runtime/compensated.h"

enum { WARMING_UP = 4 }; /* iterations that a restart has beyond its slowest pace */

ROW void end_restart(struct cg_state *s, enum stop why)
{
    s->stop = why;
    s->skip_check = s->skip_known = 0;
}

ROW void empty_ring(struct cg_state *s)
{
    FOR_UNROLLED(int slot = 0; slot < LARGEST_RING; slot++)
        s->steps[slot] = 0;
    s->spilled = false;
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
    s->norm = s->peak_norm = scaled(s->best_norm, s->r_in);
    s->carried = 0;
    s->gain = 1;
    s->has_z_units = 0;
    empty_ring(s);
    s->stop = RUNNING;
    s->skip_check = s->skip_accept = s->skip_known = 1;
}

ROW void choose_x_units(struct cg_state *s)
{
    s->x_in = power_of_two(s->matrix_sign, s->matrix_exponent - s->b_exponent);
    s->x_out = power_of_two(s->matrix_sign, s->b_exponent - s->matrix_exponent);
}

ROW void choose_units(struct cg_state *s, double largest)
{
    s->b_norm = largest; /* so far, all that matters is whether b is zero */
    const int exponent = largest > 0 ? exponent_of(largest) : s->given_exponent;
    s->b.scale = power_of_two(1, -exponent);
    s->b_out = power_of_two(1, exponent);
    s->b_exponent = exponent;
    choose_x_units(s);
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
    if (s->foreseen && s->log)
        s->log[s->iterations % LOG_LENGTH].residual_norm = s->checked_norm;
    s->foreseen = s->x_is_zero = false;
    s->skip_check = 1;
    if (is_better(s)) {
        s->best_norm = s->checked_norm;
        s->skip_accept = 0;
        s->accepted = s->checked;
        choose_tolerance(s);
    }
}
