/* The passes around the rounds, all in double: taking b and x in, and checking the answer. */
#ifndef KERNELS_ROWS_SYSTEM_H
#define KERNELS_ROWS_SYSTEM_H

#include "kernels/rows/terms.h"

ROW struct row survey_rhs_row(const struct system *in, int i)
{
    const double b = in->state->b[i];
    struct row row = no_row();
    row.total[RHS_LARGEST] = is_finite(b) ? fabs(b) : 0;
    row.total[RHS_FIRST_NOT_FINITE] = flag_row(!is_finite(b), i);
    row.total[RHS_FIRST_BAD_GUESS] = flag_row(in->guess && !is_finite(in->state->x[i]), i);
    row.total[RHS_FIRST_UNSOLVABLE] =
        flag_row(in->has_empty_rows && b != 0 && AT(in->a.diagonal, i) == 0, i);
    return row;
}

/* The first x, which is the guess or 0, as a candidate; the residual of x = 0. With b.b, over all
 * rows and over those that are not stiff, and the sum of b. */
ROW struct row start_row(const struct system *in, int i)
{
    const struct cg_state *s = in->state;
    const bool guess = in->guess && s->b_norm > 0;
    if (!guess)
        s->x[i] = 0;
    const double b = scaled(s->b[i], s->b_in);
    struct row row = row_of(guess ? scaled(s->x[i], s->x_in) : 0);
    row.value[1] = b;
    row.total[0] = b * b;
    row.total[1] = in->stiff > 0 && AT(in->a.diagonal, i) >= in->stiff ? 0 : b * b;
    row.total[2] = b;
    return row;
}

/* x + alpha p, rounded as the iteration would. */
ROW double stepped(const struct system *in, double x, double alpha, const void *p, int i)
{
    const double along = alpha != 0 ? value_at(p, in->single, i) : 0;
    return in->single ? (double)fma((float)alpha, (float)along, (float)x) : fma(alpha, along, x);
}

/* x plus the round's correction, with the steps that were still due. It goes to the user's units
 * and back, so that what is checked is what will be returned. */
ROW struct row propose_row(const struct system *in, int i)
{
    const struct cg_state *s = in->state;
    const bool odd = s->directions % 2;
    double correction = value_at(in->correction, in->single, i);
    correction = stepped(in, correction, in->in_pairs && odd ? s->older_alpha : 0, in->p[0], i);
    correction = stepped(in, correction, s->alpha, odd ? in->p[1] : in->p[0], i);
    const double x = scaled(s->x[i], s->x_in) + scaled(correction, s->r_out);
    return row_of(scaled(scaled(x, s->x_out), s->x_in));
}

/* b - Ax as if in twice the precision: the rounding error of every product and sum is carried
 * along (Ogita, Rump and Oishi's Dot2). */
ROW struct row residual_row(const struct system *in, int i, int form)
{
    const double b = scaled(in->state->b[i], in->state->b_in);
    const struct terms terms = terms_of(&in->a, i, form);
    double sum = b, error = 0;
    FOR_TERMS(k, terms, form) {
        const struct term term = term_of(&in->a, &terms, k, form);
        const double x = in->candidate[term.column];
        const double product = -term.value * x;
        const double next = sum + product, taken = next - sum;
        error += ((sum - (next - taken)) + (product - taken)) + fma(-term.value, x, -product);
        sum = next;
    }

    const double r = sum + error, x = in->candidate[i], diagonal = diagonal_of(&in->a, i, form);
    const double magnified = smaller(fabs(r), TINY) * MAGNIFICATION;
    struct row row = row_of(r);
    row.total[SQUARES] = r * r;
    row.total[MAGNIFIED_SQUARES] = magnified * magnified;
    row.total[ENERGY] = x * b;
    row.total[TERM_SQUARES] = (diagonal * x) * (diagonal * x);
    row.total[LARGEST_CHANGE] = fabs(r) / (diagonal > 0 ? diagonal : 1);
    row.total[LARGEST_X] = fabs(x);
    return row;
}

/* The sign of a zero depends on the storage's padding, so adding 0 drops it. */
ROW struct row keep_row(const struct system *in, int i)
{
    return row_of(scaled(in->candidate[i], in->state->x_out) + 0.0);
}

#endif
