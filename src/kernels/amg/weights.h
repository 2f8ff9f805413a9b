/* From aggregates to the prolongation P, and to its transpose. */
#pragma once

#include <string.h>

#include "kernels/amg/aggregation.h"

#define DAMPING 0.8F
#define FAINT 0.125F /* a pull below this share of the greatest gets no weight */

/* One damped Jacobi step on the aggregates' constants, with the strong couplings alone. What leaks
 * to the ground, or to rows that are left out, follows no aggregate. Returns that share. */
ROW float smooth_weights(const struct aggregation *in, int i, struct interpolation *p)
{
    const struct sparse *a = &in->of.m.a;
    const float least = STRONG * in->strongest[i];
    float leak = in->of.m.row_sums[i];
    struct pulls pulls;
    pulls.count = 0;
    add_pull(&pulls, p->column[0], 0);
    for (int64_t at = a->starts[i], end = a->starts[i + 1]; at < end; at += FETCHED) {
        const struct neighbours near = fetch_neighbours(in, at, end, -INFINITY);
        FOR_UNROLLED(int u = 0; u < FETCHED; u++)
            if (near.aggregate[u] == LEFT_OUT)
                leak += near.coupling[u];
            else if (near.coupling[u] >= least && near.aggregate[u] >= 0)
                add_pull(&pulls, near.aggregate[u], near.coupling[u]);
    }
    leak = leak > 0 ? leak : 0;

    float greatest = 0, others = 0;
    for (int k = 0; k < pulls.count; k++)
        greatest = pulls.sum[k] > greatest ? pulls.sum[k] : greatest;
    FOR_UNROLLED(int s = 1; s < WEIGHTS; s++) {
        const int k = greatest_pull(&pulls, 1, FAINT * greatest);
        if (k < 0)
            break;
        p->column[s] = pulls.aggregate[k];
        p->weight[s] = pulls.sum[k];
        others += pulls.sum[k];
        pulls.sum[k] = 0;
    }
    const float total = leak + pulls.sum[0] + others, step = total >= FLT_MIN ? DAMPING / total : 0;
    FOR_UNROLLED(int s = 1; s < WEIGHTS; s++)
        p->weight[s] *= step;
    p->weight[0] = 1 - step * leak - step * others;
    return step * leak;
}

/* The row of the transpose that a weight goes to, or -1. */
ROW int transposed_row(const struct weighing *in, const struct interpolation *p, int s)
{
    const int row = p->column[s] - in->first_aggregate;
    return p->weight[s] > 0 && row >= 0 && row < in->p.transpose.rows ? row : -1;
}

ROW void count_weights(const struct weighing *in, const struct interpolation *p)
{
    FOR_UNROLLED(int s = 0; s < WEIGHTS; s++)
        if (transposed_row(in, p, s) >= 0)
            count_one(&in->p.transpose.starts[transposed_row(in, p, s)]);
}

/* Also counts the entries of the transpose's rows, if it has any yet. */
ROW struct row weigh_row(const struct weighing *in, int i, UNUSED int form)
{
    const int own = in->of.aggregate[i];
    struct interpolation p = EMPTY;
    float deficit = 1;
    FOR_UNROLLED(int s = 0; s < WEIGHTS; s++)
        p.column[s] = own >= 0 ? own : in->first_aggregate;
    if (own >= 0) {
        p.weight[0] = 1;
        deficit =
            in->smoothed && in->of.strongest[i] <= FLT_MAX ? smooth_weights(&in->of, i, &p) : 0;
    }
    in->p.rows[i] = p;
    count_weights(in, &p);
    return row_storing(in->p.deficit, deficit);
}

ROW struct row count_weights_row(const struct weighing *in, int i, UNUSED int form)
{
    const struct interpolation p = in->p.rows[i];
    count_weights(in, &p);
    return empty_row();
}

ROW struct row bin_weights_row(const struct weighing *in, int i, UNUSED int form)
{
    const struct interpolation p = in->p.rows[i];
    FOR_UNROLLED(int s = 0; s < WEIGHTS; s++)
        if (transposed_row(in, &p, s) >= 0)
            in->keys[count_one(&in->cursors[transposed_row(in, &p, s)])] =
                (uint64_t)i << 32 | word_of(p.weight[s]);
    return empty_row();
}

ROW struct row unpack_weights_row(const struct weighing *in, int aggregate, int form)
{
    const struct sparse *t = &in->p.transpose;
    FOR_PLACES(at, t->starts[aggregate], t->starts[aggregate + 1], own_team(form)) {
        const uint32_t bits = (uint32_t)in->keys[at];
        float weight = 0;
        memcpy(&weight, &bits, sizeof weight);
        t->columns[at] = (int)(in->keys[at] >> 32);
        t->values[at] = weight;
    }
    return empty_row();
}
