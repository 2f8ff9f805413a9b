/* The arithmetic of one iteration: each formula once, then the passes that are made of them. */
#pragma once

#include "kernels/cg/kernels.h"
#include "kernels/matrix/terms.h"

/* z + beta p */
ROW real next_p(const struct direction_update *in, int i, int form)
{
    const real z = (real)get(array_of(in->z, Z_TYPE(form)), i);
    return fma((real)in->state->beta, AT(in->p, i), z);
}

/* x + alpha p, after the step before that if it was put off */
ROW real next_x(const struct direction_update *in, int i, int form)
{
    real x = AT(in->x, i);
    if (form & X_TWO_STEPS)
        x = fma((real)in->state->older_alpha, AT(in->next_p, i), x);
    return fma((real)in->state->alpha, AT(in->p, i), x);
}

/* r - alpha q. With a row table, forming q = Ap again is cheaper than storing it. */
ROW real next_r(const struct residual_update *in, int i, int form)
{
    const real q = (form & RECOMPUTES_Q) ? row_product(&in->a, in->p, i, form) : AT(in->q, i);
    return fma((real)-in->state->alpha, q, AT(in->r, i));
}

/* r / diag(A) */
ROW real jacobi(real r, real diagonal)
{
    return r / (diagonal > 0 ? diagonal : 1);
}

ROW struct row jacobi_row(const struct residual_update *in, int i, int form)
{
    return row_storing(in->z, jacobi(AT(in->r, i), diagonal_of(&in->a, i, form)));
}

/* While the old p is at hand, x may take the steps that are due. x is stored first because it may
 * depend on next_p, and a GPU is slow to store where a load is still in flight. */
ROW struct row update_direction_row(const struct direction_update *in, int i, int form)
{
    struct row row = empty_row();
    if (form & (X_STEP | X_TWO_STEPS))
        row.stores[0] = store(in->x, next_x(in, i, form));
    row.stores[1] = store(in->next_p, next_p(in, i, form));
    return row;
}

ROW struct row update_solution_row(const struct direction_update *in, int i, int form)
{
    return row_storing(in->x, next_x(in, i, form));
}

ROW struct row update_residual_row(const struct residual_update *in, int i, int form)
{
    const real r = next_r(in, i, form);
    struct row row = row_storing(in->r, r);
    if (form & COPIES_R)
        row.stores[1] = store_as(Z_TYPE(form), in->z, r);
    row.total[R_DOT_R] = times(r, r);
    return row;
}

/* Each row forms its neighbours' new p for itself, so next_p must not be p. */
ROW struct row direction_and_product_row(const struct direction_update *in, int i, int form)
{
    struct row row = update_direction_row(in, i, form);
    const struct terms terms = terms_of(&in->a, i, form);
    real q = 0;
    FOR_TERMS(k, terms, form) {
        const struct term term = term_of(&in->a, &terms, k, form);
        q = fma(term.value, next_p(in, term.column, form), q);
    }
    if (!(form & TABLE))
        row.stores[2] = store(in->q, q);
    row.total[P_DOT_Q] = times(next_p(in, i, form), q);
    return row;
}

ROW struct row residual_and_jacobi_row(const struct residual_update *in, int i, int form)
{
    const real diagonal = diagonal_of(&in->a, i, form);
    const real r = next_r(in, i, form), z = jacobi(r, diagonal);
    struct row row = row_storing(in->r, r);
    row.stores[1] = store(in->z, z);
    row.total[R_DOT_R] = times(r, r);
    row.total[R_DOT_Z] = times(r, z);
    return row;
}

/* The true residual, in the restart's units. */
ROW double first_r(const struct restart *in, int i, int form)
{
    const struct cg_state *s = in->state;
    return scaled(form & FROM_B ? scaled(s->b.values[i], s->b.scale) : in->residual[i], s->r_in);
}

/* r = that; x = p = q = 0 */
ROW struct row begin_restart_row(const struct restart *in, int i, int form)
{
    struct row row = row_storing(in->v.r, (real)first_r(in, i, form));
    row.stores[1] = store(in->v.x, 0);
    row.stores[2] = store(in->v.p[0], 0);
    row.stores[3] = store(in->v.q, 0);
    return row;
}
