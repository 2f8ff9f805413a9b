/* The passes around the iterations, all in double: taking b and x in, and handing x back. */
#pragma once

#include "kernels/cg/iteration.h"

ROW struct row survey_rhs_row(const struct restart *in, int i, int form)
{
    const double b = in->state->given.values[i];
    struct row row = empty_row();
    row.total[RHS_LARGEST] = is_finite(b) ? fabs(b) : 0;
    row.total[RHS_FIRST_NOT_FINITE] = flag_row(!is_finite(b), i);
    if (form & ORDINARY)
        return row;
    row.total[RHS_FIRST_BAD_GUESS] = flag_row(in->guess && !is_finite(in->state->x[i]), i);
    row.total[RHS_FIRST_UNSOLVABLE] = flag_row(
        in->has_empty_rows && b != 0 && in->diagonal[i] == 0 && !is_known(in->pivots, i), i);
    return row;
}

/* The first candidate is the guess or 0. The residual is left as that of x = 0. */
ROW struct row start_row(const struct restart *in, int i, int form)
{
    const struct cg_state *s = in->state;
    const bool guess = !(form & FROM_B) && in->guess && s->b_norm > 0;
    const double x = guess ? s->x[i] : 0, b = scaled(s->b.values[i], s->b.scale);
    struct row row = row_storing(s->x, x);
    row.stores[1] =
        store(in->candidate, guess && !is_known(in->pivots, i) ? scaled(x, s->x_in) : 0);
    row.stores[2] = store(in->residual, b);
    /* With no guess and no known value, x is cleared only if need be. */
    row.stores[0].wanted = !(form & FROM_B) || (!(form & ORDINARY) && in->pivots);
    row.stores[1].wanted = row.stores[2].wanted = !(form & FROM_B);
    row.total[B_SQUARES] = b * b;
    const bool stiff = !(form & ORDINARY) && in->stiff > 0 && in->diagonal[i] >= in->stiff;
    const double soft = stiff ? b * (in->typical / in->diagonal[i]) : b;
    row.total[SOFT_B_SQUARES] = soft * soft;
    return row;
}

/* r = the true residual, in the restart's units */
ROW struct row begin_mixed_row(const struct restart *in, int place, int form)
{
    const int i = form & PADDED ? row_at_place(in->v.ring.lines, place) : place;
    const bool is_row = !(form & PADDED) || i >= 0;
    const double r = first_r(in, is_row ? i : 0, form);
    struct row row = empty_row();
    row.stores[0] = store_as(F32, in->v.r, is_row ? r : 0);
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

/* 0 unless it is wanted. A branch would stop a CPU's vectors, and keep a GPU's loads apart. So a
 * GPU then reads the state, which is in its cache. */
ROW double get_if(const struct restart *in, bool wanted, struct array array, int i)
{
    const bool idles = ON_GPU && !wanted;
    const double value = get(idles ? array_of(in->state, array.type) : array, idles ? 0 : i);
    return from_bits(bits_of(value) & -(int64_t)wanted);
}

ROW double sum_of_ring(const struct restart *in, int i, int form)
{
    const struct cg_state *s = in->state;
    const struct ring *ring = &in->v.ring;
    const int place = form & PADDED ? place_of_row(ring->lines, i) : i;
    double sum = get_if(in, s->spilled, array_of(in->candidate, F64), i);
    FOR_UNROLLED(int slot = 0; slot < LARGEST_RING; slot++) {
        const float *p = ring->first + (slot < ring->size) * slot * ring->pitch;
        sum = fma((double)s->steps[slot], get_if(in, s->steps[slot] != 0, array_of(p, F32), place),
                  sum);
    }
    return sum;
}

/* The restart's x, with the steps that were still due. */
ROW double correction_of(const struct restart *in, int i, int form)
{
    if (form & IN_RING)
        return sum_of_ring(in, i, form);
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
ROW struct row candidate_with(const struct restart *in, int i, double correction, int form)
{
    const struct cg_state *s = in->state;
    const double best = get_if(in, !s->x_is_zero, array_of(s->x, F64), i);
    const double x = scaled(best, s->x_in) + scaled(correction, s->r_out);
    const double returned = scaled(scaled(x, s->x_out), s->x_in);
    return row_storing(in->candidate, !(form & ORDINARY) && is_known(in->pivots, i) ? 0 : returned);
}

ROW struct row form_candidate_row(const struct restart *in, int i, int form)
{
    return candidate_with(in, i, correction_of(in, i, form), form);
}

/* The same in two steps, between which the means are taken, so that x does not drift. */
ROW struct row form_correction_row(const struct restart *in, int i, int form)
{
    return row_storing(in->candidate, correction_of(in, i, form));
}

ROW struct row add_correction_row(const struct restart *in, int i, int form)
{
    return candidate_with(in, i, in->candidate[i] - on_part(&in->parts, in->means, i), form);
}

/* The sign of a zero depends on the storage's padding, so adding 0 drops it. */
ROW struct row accept_row(const struct restart *in, int i, UNUSED int form)
{
    return row_storing(in->state->x, scaled(in->candidate[i], in->state->x_out) + 0.0);
}
