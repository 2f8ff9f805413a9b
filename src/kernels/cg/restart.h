/* The passes around the iterations, all in double: taking b and x in, and handing x back. */
#pragma once

#include "kernels/cg/kernels.h"
#include "kernels/runtime/row.h"

ROW struct row survey_rhs_row(const struct restart *in, int i, UNUSED int form)
{
    const double b = in->state->given.values[i];
    struct row row = empty_row();
    row.total[RHS_LARGEST] = is_finite(b) ? fabs(b) : 0;
    row.total[RHS_FIRST_NOT_FINITE] = flag_row(!is_finite(b), i);
    row.total[RHS_FIRST_BAD_GUESS] = flag_row(in->guess && !is_finite(in->state->x[i]), i);
    row.total[RHS_FIRST_UNSOLVABLE] = flag_row(
        in->has_empty_rows && b != 0 && in->diagonal[i] == 0 && !is_known(in->pivots, i), i);
    return row;
}

/* The first candidate is the guess or 0. The residual is left as that of x = 0. */
ROW struct row start_row(const struct restart *in, int i, UNUSED int form)
{
    const struct cg_state *s = in->state;
    const bool guess = in->guess && s->b_norm > 0;
    const double x = guess ? s->x[i] : 0, b = scaled(s->b.values[i], s->b.scale);
    struct row row = row_storing(s->x, x);
    row.stores[1] =
        store(in->candidate, guess && !is_known(in->pivots, i) ? scaled(x, s->x_in) : 0);
    row.stores[2] = store(in->residual, b);
    row.total[B_SQUARES] = b * b;
    const bool stiff = in->stiff > 0 && in->diagonal[i] >= in->stiff;
    const double soft = stiff ? b * (in->typical / in->diagonal[i]) : b;
    row.total[SOFT_B_SQUARES] = soft * soft;
    return row;
}

/* x + alpha p, rounded as the iteration would. */
ROW double stepped(enum scalar type, double x, double alpha, const void *p, int i)
{
    const double along = alpha != 0 ? get(array_of(p, type), i) : 0;
    return type == F32 ? (double)fma((float)alpha, (float)along, (float)x) : fma(alpha, along, x);
}

ROW const void *last_direction(const struct restart *in)
{
    return in->v.alternates_p && in->state->directions % 2 ? in->v.p[1] : in->v.p[0];
}

ROW struct row weigh_direction_row(const struct restart *in, int i, UNUSED int form)
{
    const double p = get(array_of(last_direction(in), in->v.type), i);
    struct row row = empty_row();
    row.total[P_DOT_DP] = p * in->diagonal[i] * p;
    return row;
}

/* The restart's x, with the steps that were still due. */
ROW double correction_of(const struct restart *in, int i)
{
    const struct cg_state *s = in->state;
    const struct cg_vectors *v = &in->v;
    const bool odd = v->alternates_p && s->directions % 2;
    double correction = get(array_of(v->x, v->type), i);
    if (v->lag == X_IN_PAIRS && odd)
        correction = stepped(v->type, correction, s->older_alpha, v->p[0], i);
    if (v->lag != X_CURRENT)
        correction = stepped(v->type, correction, s->alpha, last_direction(in), i);
    return correction;
}

/* Scaling to the caller's units may overflow or underflow, so that is done here and undone again:
 * what is checked is then the very x that will be returned. */
ROW struct row candidate_with(const struct restart *in, int i, double correction)
{
    const struct cg_state *s = in->state;
    const double x = scaled(s->x[i], s->x_in) + scaled(correction, s->r_out);
    return row_storing(in->candidate,
                       is_known(in->pivots, i) ? 0 : scaled(scaled(x, s->x_out), s->x_in));
}

ROW struct row form_candidate_row(const struct restart *in, int i, UNUSED int form)
{
    return candidate_with(in, i, correction_of(in, i));
}

/* The same in two steps, between which the means are taken, so that x does not drift. */
ROW struct row form_correction_row(const struct restart *in, int i, UNUSED int form)
{
    return row_storing(in->candidate, correction_of(in, i));
}

ROW struct row add_correction_row(const struct restart *in, int i, UNUSED int form)
{
    return candidate_with(in, i, in->candidate[i] - on_part(&in->parts, in->means, i));
}

/* The sign of a zero depends on the storage's padding, so adding 0 drops it. */
ROW struct row accept_row(const struct restart *in, int i, UNUSED int form)
{
    return row_storing(in->state->x, scaled(in->candidate[i], in->state->x_out) + 0.0);
}
