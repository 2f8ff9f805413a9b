/* The passes that CG makes on the finest level itself, when it runs in mixed precision. */
#pragma once

#include "kernels/multigrid/smoothing.h"

ROW struct row descend_row(const struct descent *in, int i, UNUSED int form)
{
    return row_storing(in->to, fma(-*in->alpha, in->q[i], in->r[i]));
}

typedef struct run leaves_run;

ROW void find_leaves_run(struct run *run, const struct leaves *in, int i, int form)
{
    run_in_line(run, &in->grid, 0, i, form);
}

struct leaf {
    float squares, products;
};

ROW struct leaf grown(struct leaf leaf, float r, float x, float defect)
{
    const struct leaf more = {fma(r, r, leaf.squares), fma(x, r + defect, leaf.products)};
    return more;
}

ROW struct row sum_leaf_row(const struct leaves *in, const struct run *run, int k, UNUSED int form)
{
    const int first_plane = LEAF_PLANES * run->from.at[Z_AXIS];
    struct leaf leaf = {0, 0};
    FOR_UNROLLED(int plane = 0; plane < LEAF_PLANES; plane++) {
        const bool exists = first_plane + plane < in->planes;
        const ptrdiff_t at = (ptrdiff_t)QUAD * (run->from.at[X_AXIS] + k) +
                             (ptrdiff_t)QUAD * in->grid.line * (first_plane + (exists ? plane : 0));
        const float share = exists ? 1.0F : 0.0F;
        FOR_UNROLLED(int e = 0; e < QUAD; e++)
            leaf = grown(leaf, share * in->r[at + e], share * in->x[at + e], in->defect[at + e]);
    }
    struct row row = row_storing(in->squares, leaf.squares);
    row.stores[1] = store(in->products, leaf.products);
    return row;
}

ROW struct row fold_leaf_row(const struct leaves *in, int i, UNUSED int form)
{
    struct row row = empty_row();
    row.total[LEAF_SQUARES] = (double)in->squares[i];
    row.total[LEAF_PRODUCTS] = (double)in->products[i];
    return row;
}

/* The last sweep gives z, which goes straight into p = z + beta p. At first there is no old p. */
ROW struct row turn_row(const struct smoothing *in, const struct run *run, int k, int form)
{
    const float beta = *in->beta;
    const float old_p =
        value_at(ON_GPU && beta == 0 ? in->b : in->old_p, 0, run->from.index, k, form);
    return row_storing(in->to, fma(beta, beta != 0 ? old_p : 0, sweep_at(in, run, k, form)));
}

/* q = A p, and p.q. Differences keep q accurate where p is smooth, and A's terms cancel. */
ROW struct row multiply_row(const struct smoothing *in, const struct run *run, int k, int form)
{
    const float q = -defect_at(in, run, k, 0, form);
    struct row row = row_storing(in->to, q);
    row.total[STENCIL_DOT] = (double)(x_at(in, run->from.index, k, form) * q);
    return row;
}
