/* The cycle of the smallest levels as a dense matrix. */
#pragma once

#include "kernels/multigrid/kernels.h"
#include "kernels/runtime/team.h"

ROW struct row identity_row(const struct dense *in, int i, UNUSED int form)
{
    return row_storing(in->matrix, i % (in->columns + 1) == 0 ? 1 : 0);
}

/* A row is WARP chains of fma, which take its entries by turns and are folded by halves. */
ROW struct row dense_product_row(const struct dense *in, int i, int form)
{
    enum { CHAINS = ON_GPU ? 1 : WARP, IN_FLIGHT = ON_GPU ? 16 : 1 };
    const struct team team = own_team(form);
    const float *entries = in->matrix + (ptrdiff_t)i * in->columns;
    float sums[CHAINS] = EMPTY;
    for (int first = team.lane; first < in->columns; first += IN_FLIGHT * WARP)
        FOR_UNROLLED(int round = 0; round < IN_FLIGHT; round++)
            for (int chain = 0; chain < CHAINS; chain++) {
                const int j = first + round * WARP + chain, at = ON_GPU && j >= in->n ? 0 : j;
                const float b = j < in->n || ON_GPU ? in->b[at] : 0;
                sums[chain] = fma(entries[at], j < in->n ? b : 0, sums[chain]);
            }
    for (int half = CHAINS / 2; half > 0; half /= 2)
        for (int chain = 0; chain < half; chain++)
            sums[chain] += sums[chain + half];
    FOR_HALVES(half, team)
        sums[0] += FROM_LANE(sums[0], team.lane ^ half, team);
    if (team.lane == 0)
        in->x[i] = sums[0];
    return empty_row();
}
