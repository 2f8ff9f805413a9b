/* The passes of one CG iteration. x moves one pass late, when p is being read anyway. */
#ifndef KERNELS_ROWS_ITERATION_H
#define KERNELS_ROWS_ITERATION_H

#include "kernels/rows/terms.h"

/* r = the true residual; x = p = q = 0 */
ROW struct row begin_row(const struct system *in, int i)
{
    return row_of((real)scaled(in->residual[i], in->state->r_in));
}

/* r -= alpha q, and r.r. With a row table, forming q = Ap again is cheaper than storing it. */
ROW struct row descend_row(const struct iteration *in, int i, int form)
{
    const real q = form == NO_MATRIX ? AT(in->q, i) : row_product(&in->a, in->p, i, form);
    struct row row = row_of(fma((real)-in->state->alpha, q, AT(in->r, i)));
    row.narrow = (float)row.value[0];
    row.total[0] = times(row.value[0], row.value[0]);
    return row;
}

/* The same, with z = r / diag(A), and r.z. */
ROW struct row descend_jacobi_row(const struct iteration *in, int i, int form)
{
    const real diagonal = diagonal_of(&in->a, i, form);
    struct row row = descend_row(in, i, form);
    row.value[1] = row.value[0] / (diagonal > 0 ? diagonal : 1);
    row.total[1] = times(row.value[0], row.value[1]);
    return row;
}

ROW real next_direction(const struct iteration *in, int i, bool narrow_z)
{
    const real z = narrow_z ? (real)((const float *)in->z)[i] : AT(in->z, i);
    return fma((real)in->state->beta, AT(in->p, i), z);
}

/* x += alpha p, after the step before if that was put off; p = z + beta p */
ROW struct row turn(const struct iteration *in, int i, bool narrow_z, bool two_steps)
{
    real x = AT(in->x, i);
    if (two_steps)
        x = fma((real)in->state->older_alpha, AT(in->older_p, i), x);
    struct row row = row_of(next_direction(in, i, narrow_z));
    row.value[1] = fma((real)in->state->alpha, AT(in->p, i), x);
    return row;
}

ROW struct row turn_row(const struct iteration *in, int i)
{
    return turn(in, i, false, false);
}

ROW struct row turn_narrow_row(const struct iteration *in, int i)
{
    return turn(in, i, true, false);
}

/* An even pass may leave x alone, and the odd one then takes both steps. That saves a write. */
ROW struct row turn_even_row(const struct iteration *in, int i)
{
    return row_of(next_direction(in, i, false));
}

ROW struct row turn_odd_row(const struct iteration *in, int i)
{
    return turn(in, i, false, true);
}

/* q = Ap, and p.q */
ROW struct row multiply_row(const struct product *in, int i, int form)
{
    struct row row = row_of(row_product(&in->a, in->x, i, form));
    row.total[0] = times(AT(in->x, i), row.value[0]);
    return row;
}

/* Advancing is turning and multiplying in one pass: this adds q to a turned row. Each row forms
 * its neighbours' new p for itself, so the new p goes to a second buffer. */
ROW struct row with_product(struct row row, int store, const struct iteration *in, int i, int form,
                            bool narrow_z)
{
    const struct terms terms = terms_of(&in->a, i, form);
    real q = 0;
    FOR_TERMS(k, terms, form) {
        const struct term term = term_of(&in->a, &terms, k, form);
        q = fma(term.value, next_direction(in, term.column, narrow_z), q);
    }
    row.value[store] = q;
    row.total[0] = times(row.value[0], q);
    return row;
}

ROW struct row advance_row(const struct iteration *in, int i, int form)
{
    return with_product(turn_row(in, i), 2, in, i, form, false);
}

ROW struct row advance_narrow_row(const struct iteration *in, int i, int form)
{
    return with_product(turn_narrow_row(in, i), 2, in, i, form, true);
}

ROW struct row advance_even_row(const struct iteration *in, int i, int form)
{
    return with_product(turn_even_row(in, i), 1, in, i, form, false);
}

ROW struct row advance_odd_row(const struct iteration *in, int i, int form)
{
    return with_product(turn_odd_row(in, i), 2, in, i, form, false);
}

#endif
