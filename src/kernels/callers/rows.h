/* The row functions that give vectors to the caller's code, and take its answers. */
#pragma once

#include "kernels/callers/kernels.h"
#include "kernels/runtime/row.h"

/* From the restart's units. */
ROW struct row give_r_row(const struct exchange *in, int i, UNUSED int form)
{
    return row_storing(in->out, scaled(scaled(in->in[i], in->state->r_out), in->state->b_out));
}

/* From a candidate, with the bits that accepting it would give. */
ROW struct row give_x_row(const struct exchange *in, int i, UNUSED int form)
{
    const struct cg_state *s = in->state;
    const double x =
        is_known(in->pivots, i) ? s->given.values[i] / in->pivots[i] : scaled(in->in[i], s->x_out);
    return row_storing(in->out, x + 0.0);
}

ROW struct row survey_output_row(const struct exchange *in, int i, UNUSED int form)
{
    const double out = is_finite(in->out[i]) && !is_known(in->pivots, i) ? in->out[i] : 0;
    struct row row = empty_row();
    row.total[IN_DOT_OUT] = in->in[i] * out;
    row.total[LARGEST_OUT] = fabs(out);
    return row;
}

/* z is `out`, and r is `in`. */
ROW struct row take_z_row(const struct exchange *in, int i, UNUSED int form)
{
    const double z = is_known(in->pivots, i) ? 0 : scaled(in->out[i], in->state->z_in);
    struct row row = row_storing(in->out, z);
    row.total[NEW_RZ] = in->in[i] * z;
    row.total[Q_DOT_Z] = in->q[i] * z;
    return row;
}

/* q is `out`, and p is `in`. */
ROW struct row take_q_row(const struct exchange *in, int i, UNUSED int form)
{
    const double q = scaled(in->out[i], in->state->q_in);
    struct row row = row_storing(in->out, q);
    row.total[IN_DOT_OUT] = in->in[i] * q;
    return row;
}

/* r = b - Ax, where Ax is `out` and the candidate is `in`. Ax stands in for the terms of a row. */
ROW struct row take_residual_row(const struct exchange *in, int i, UNUSED int form)
{
    const struct scaled_vector *given = &in->state->b;
    const double b = scaled(given->values[i], given->scale), ax = scaled(in->out[i], given->scale);
    struct row row = row_storing(in->out, b - ax);
    add_to_norm(row.total, b - ax);
    row.total[ENERGY] = in->in[i] * b;
    row.total[TERM_SQUARES] = ax * ax;
    row.total[LARGEST_X] = is_finite(in->in[i]) ? fabs(in->in[i]) : 0;
    return row;
}

ROW struct row survey_input_row(const struct conversion *in, int i, UNUSED int form)
{
    const double r = get(in->from, i);
    struct row row = empty_row();
    row.total[LARGEST_IN] = is_finite(r) && !is_known(in->pivots, i) ? fabs(r) : 0;
    row.total[FIRST_BAD_IN] = flag_row(!is_finite(r), i);
    return row;
}

ROW struct row convert_row(const struct conversion *in, int i, UNUSED int form)
{
    if (is_known(in->pivots, i))
        set(in->to, i, in->r ? in->r[i] / in->pivots[i] : 0);
    else
        set(in->to, i, scaled(get(in->from, i), in->scale) + 0.0);
    return empty_row();
}

#define COMPILED_KERNELS CALLERS_KERNELS
