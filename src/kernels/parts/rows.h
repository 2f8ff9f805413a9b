/* The row functions of parts. Those here serve a solve whose matrix has a null space. */
#pragma once

#include "kernels/known/kernels.h"
#include "kernels/parts/judging.h"
#include "kernels/parts/labelling.h"
#include "kernels/parts/means.h"

ROW struct row add_excess_row(const struct excess_terms *in, int i, UNUSED int form)
{
    const double r = fma(-in->excess[i], in->x[i], in->r[i]);
    struct row row = row_storing(in->r, r);
    add_to_norm(row.total, r);
    return row;
}

ROW struct row shifted(const struct levelling *in, int i, double shift)
{
    const double x = in->x[i] + scaled(shift, in->x_out);
    return row_storing(in->x, is_finite(x) ? x : in->x[i]);
}

/* Rounding x_i costs the residual a_ii x_i times the roundoff. The level at which x has no mean,
 * with weights of a_ii squared, makes that least. */
ROW struct row weigh_level_row(const struct levelling *in, int i, UNUSED int form)
{
    const double share = in->diagonal[i] / in->largest_entry;
    struct row row = row_storing(in->weights, share * share);
    row.stores[1] = store(in->weighted, share * share * scaled(in->x[i], in->x_in));
    return row;
}

ROW struct row centre_level_row(const struct levelling *in, int i, UNUSED int form)
{
    const double weight = on_part(&in->parts, in->weights, i);
    const double level = weight > 0 ? on_part(&in->parts, in->weighted, i) / weight : 0;
    return shifted(in, i, -level);
}

/* With an excess, the residual's sum over a part is linear in the level of x. The excess gives the
 * slope roughly, and the last shift gives it well. */
ROW struct row balancing_shift_row(const struct levelling *in, int part, UNUSED int form)
{
    const double size = in->parts.sizes[part], sum = in->means[part] * size;
    const double last = in->shifts[part];
    const double slope = last != 0 ? (in->last_sums[part] - sum) / last : in->excess_sums[part];
    const bool worth_it =
        fabs(sum) > in->negligible * sqrt(size) && fabs(sum) < in->longest_shift * fabs(slope);
    struct row row = row_storing(in->shifts, worth_it ? sum / slope : 0);
    row.stores[1] = store(in->last_sums, sum);
    return row;
}

ROW struct row shift_level_row(const struct levelling *in, int i, UNUSED int form)
{
    return shifted(in, i, on_part(&in->parts, in->shifts, i));
}

/* An empty row is a null vector by itself. A NaN stays, to be refused. */
ROW struct row clear_empty_row(const struct projecting *in, int i, UNUSED int form)
{
    const bool empty = in->diagonal[i] == 0 && !is_known(in->pivots, i);
    return row_storing(in->projected, empty && is_finite(in->b[i]) ? 0 : in->b[i]);
}

ROW struct row measure_removed_row(const struct projecting *in, int i, UNUSED int form)
{
    const double removed = scaled(in->b[i] - in->projected[i], in->scale);
    struct row row = empty_row();
    row.total[REMOVED_SQUARES] = removed * removed;
    row.total[LARGEST_REMOVED] = is_finite(removed) ? fabs(removed) : 0;
    return row;
}

#define COMPILED_KERNELS PARTS_KERNELS
