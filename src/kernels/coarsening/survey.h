/* Learning about a level: the smoother's scale, and how strongly each axis couples. */
#pragma once

#include "kernels/coarsening/kernels.h"
#include "kernels/multigrid/grid.h"
#include "kernels/multigrid/scale.h"

/* Number k of a sample of `count` among n. It comes in short rows, spread by the golden ratio. */
ROW int64_t sampled_among(int k, int count, int64_t n)
{
    enum { TOGETHER = 8 };
    const uint32_t share = (uint32_t)(k / TOGETHER) * 0x9E3779B9U;
    return count == n ? k
                      : (int64_t)(share * (uint64_t)(n / TOGETHER) >> 32) * TOGETHER + k % TOGETHER;
}

ROW int sampled(int k, int count, int n)
{
    return (int)sampled_among(k, count, n);
}

typedef struct run surveying_run;

ROW void find_surveying_run(struct run *run, const struct surveying *in, int i, int form)
{
    run_in_stencil(run, &in->a, 0, i, form);
}

ROW struct row scale_level_row(const struct surveying *in, const struct run *run, int k, int form)
{
    float pull = 0, magnitudes = 0;
    FOR_LINKS(slot, sign, &in->a, form) {
        const float coupling = link_of(&in->a, run, k, slot, sign, form).coupling;
        pull += positive_part(coupling);
        magnitudes += fabs(coupling);
    }
    const float scale = scale_from(entry_at(in->a.row_sums, run->from.index, k, form), pull, form);
    set_entry(in->a.scale, run->from.index, k, magnitudes > 0 ? scale : -scale, form);
    return empty_row();
}

/* At a point, an axis is faint if another couples this many times as strongly. */
#define FAINT_RATIO 64

ROW struct row survey_point(const struct surveying *in, int i, int form)
{
    const struct stencil *a = &in->a;
    struct run run;
    find_surveying_run(&run, in, i, form);
    float couplings = 0, magnitudes = 0, along[AXES] = EMPTY;
    FOR_LINKS(slot, sign, a, form) {
        const float coupling = link_of(a, &run, 0, slot, sign, form).coupling;
        couplings += coupling;
        magnitudes += fabs(coupling);
        FOR_AXES(axis)
            along[axis] += a->step[slot][axis] ? coupling : 0;
    }

    const float scale = reciprocal(entry_at(a->row_sums, run.from.index, 0, form) + couplings);
    struct row row = empty_row();
    FOR_AXES(axis) {
        const float faint = FAINT_RATIO * along[axis];
        row.total[X_STRENGTH + axis] = (double)(along[axis] * scale);
        row.total[X_FAINT + axis] =
            faint > 0 && (faint < along[(axis + 1) % AXES] || faint < along[(axis + 2) % AXES]);
    }
    row.total[LEVEL_COUPLED] = magnitudes > 0;
    return row;
}

ROW struct row survey_level_row(const struct surveying *in, int k, int form)
{
    return survey_point(in, sampled(k, in->rows, in->a.n), form);
}

ROW struct row survey_own_row(const struct surveying *in, int k, int form)
{
    const int i = own_row_of(&in->own, sampled_among(k, in->rows, in->whole));
    const struct row row = i >= 0 ? survey_point(in, i, form) : empty_row();
    FOR_UNROLLED(int t = 0; t < MOST_TOTALS; t++)
        in->terms[t * in->rows + k] = row.total[t];
    return empty_row();
}

/* Compares the stencil, but for its first and last planes, with its second plane. */
ROW struct row compare_planes_row(const struct surveying *in, int number, int form)
{
    const struct stencil *a = &in->a;
    const int area = a->grid.line * a->grid.side[Y_AXIS];
    const int i = area + sampled(number, in->rows, a->n - 2 * area), model = area + i % area;
    bool differs = entry_at(a->row_sums, i, 0, form) != entry_at(a->row_sums, model, 0, form);
    FOR_LINKS(slot, sign, a, form)
        if (sign > 0)
            differs |= entry_at(a->couplings, slot * a->pitch + i, 0, form) !=
                       entry_at(a->couplings, slot * a->pitch + model, 0, form);
    struct row row = empty_row();
    row.total[SOME_DIFFERENCE] = differs;
    return row;
}
