/* Smoothing on one level: Chebyshev's polynomial of degree 2, as two weighted l1-Jacobi sweeps. */
#pragma once

#include "kernels/multigrid/grid.h"
#include "kernels/multigrid/kernels.h"

/* For a form: x is what one sweep makes of zero, worked out on the way. */
enum { FROM_ZERO = OWN_FLAG << 5 };

typedef struct run smoothing_run;

ROW void find_smoothing_run(struct run *run, const struct smoothing *in, int i, int form)
{
    run_in_stencil(run, &in->a, in->columns, i, form);
}

ROW float first_sweep(float scale, float b)
{
    return FIRST_WEIGHT * scale * b;
}

ROW bool is_solved_alone(float scale)
{
    return (int32_t)word_of(scale) < 0;
}

ROW float swept(float x, float weight, float scale, float defect, float b)
{
    const float moved = fma(weight * scale, defect, x), alone = -scale * b;
    return is_solved_alone(scale) ? alone : moved;
}

ROW float b_at(const struct smoothing *in, int index, int k, int form)
{
    return value_at(in->b, in->columns, index, k, form);
}

ROW float x_at(const struct smoothing *in, int index, int k, int form)
{
    if (form & FROM_ZERO)
        return first_sweep(entry_at(in->a.scale, index, k, form), b_at(in, index, k, form));
    return value_at(in->x, in->columns, index, k, form);
}

/* b - Ax at one point, as one chain of fma. */
ROW float defect_at(const struct smoothing *in, const struct run *run, int k, float b, int form)
{
    const float x = x_at(in, run->from.index, k, form);
    float defect = fma(-entry_at(in->a.row_sums, run->from.index, k, form), x, b);
    FOR_LINKS(slot, sign, &in->a, form) {
        const struct link link = link_of(&in->a, run, k, slot, sign, form);
        defect = fma(link.coupling, x_at(in, link.to, k, form) - x, defect);
    }
    return defect;
}

ROW float sweep_at(const struct smoothing *in, const struct run *run, int k, int form)
{
    const float b = b_at(in, run->from.index, k, form);
    return swept(x_at(in, run->from.index, k, form), in->weight,
                 entry_at(in->a.scale, run->from.index, k, form), defect_at(in, run, k, b, form),
                 b);
}

/* Both sweeps on the way down, from x = 0. */
ROW struct row presmooth_row(const struct smoothing *in, const struct run *run, int k, int form)
{
    return row_storing(in->to, sweep_at(in, run, k, form | FROM_ZERO));
}

ROW struct row sweep_row(const struct smoothing *in, const struct run *run, int k, int form)
{
    return row_storing(in->to, sweep_at(in, run, k, form));
}

/* The last sweep of the cycle gives z, and r.z. */
ROW struct row last_sweep_row(const struct smoothing *in, const struct run *run, int k, int form)
{
    struct row row = sweep_row(in, run, k, form);
    row.total[STENCIL_DOT] = times(b_at(in, run->from.index, k, form), row.stores[0].value);
    return row;
}

ROW struct row defect_row(const struct smoothing *in, const struct run *run, int k, int form)
{
    const float defect = defect_at(in, run, k, b_at(in, run->from.index, k, form), form);
    return row_storing(
        in->to, is_solved_alone(entry_at(in->a.scale, run->from.index, k, form)) ? 0 : defect);
}
