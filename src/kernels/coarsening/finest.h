/* From the matrix to multigrid's finest level. */
#pragma once

#include "kernels/coarsening/survey.h"
#include "kernels/matrix/terms.h"

/* A run of the finest level, and where its rows lie in the matrix, which has no padding. */
typedef struct {
    struct run run;
    int row;
    /* Each is 0 at a wall, or at one that faces along that slot, and otherwise 1. */
    float inside, inside_along[MOST_UNROLLED];
    int64_t entry[2][MOST_UNROLLED]; /* from the table. Sliced rows have their columns in `run`. */
} finest_run;

WAY_FINDING void find_finest_run(finest_run *own, const struct finest *in, int i, int form)
{
    const struct stencil *a = &in->stencil;
    run_in_line(&own->run, &a->grid, 0, i, ANY);
    struct grid grid = a->grid;
    grid.line = grid.side[X_AXIS];
    const int *at = own->run.from.at, x = at[X_AXIS] < grid.line ? at[X_AXIS] : 0;
    const struct point point = point_at(&grid, x, at[Y_AXIS], at[Z_AXIS], ANY);
    int firsts = 0, lasts = 0, walls = 0;
    FOR_AXES(axis) {
        firsts |= is_first(&point, axis, ANY) << axis;
        lasts |= is_last(&grid, &point, axis, ANY) << axis;
        walls |= is_wall(&grid, &point, axis, ANY) << axis;
    }
    own->row = point.index;
    own->inside = walls ? 0 : 1;
    FOR_WAYS(slot, sign, a, form) {
        const int up = in->up[sign > 0][slot], down = in->down[sign > 0][slot];
        own->inside_along[slot] = walls & (up | down) ? 0 : 1;
        own->entry[sign > 0][slot] = in->entry[sign > 0][slot][(up & lasts) | (down & firsts)];
        if (form & SLICED)
            own->run.linked[sign > 0][slot] = neighbour_in(a, &point, slot, sign);
    }
}

WAY_FINDING double sliced_entry(const struct matrix *a, int i, int j)
{
    const struct terms terms = terms_of(a, i, SLICED);
    for (int k = 0; k < terms.count; k++)
        if (sliced_term(a, &terms, k).column == j)
            return sliced_term(a, &terms, k).value;
    return 0;
}

ROW double entry_towards(const struct matrix *a, const finest_run *own, int k, int slot, int sign,
                         int form)
{
    const int64_t away = own->entry[sign > 0][slot];
    const double entry = form & SLICED
                             ? sliced_entry(a, own->row + k, own->run.linked[sign > 0][slot] + k)
                             : (&AT(a->values, own->row + away))[k];
    return entry * (away != 0 ? 1.0 : 0.0);
}

/* A narrow level is in the matrix's own units. */
ROW double in_units(double value, struct power scale, int form)
{
    return form & NARROW ? value : scaled(value, scale);
}

/* It must fit in a float. */
ROW float row_sum_of(double sum, double diagonal, struct power scale, int form)
{
    const double size = larger(smaller(in_units(fabs(sum), scale, form), 0x1p100), 0x1p-100);
    return (float)(vanishes(sum, diagonal) ? 0 : sum < 0 ? -size : size);
}

/* Couplings are uneven if two on one axis differ by this factor. */
#define UNEVEN_RATIO 4

struct finest_row {
    float couplings[MOST_UNROLLED], row_sum;
    float pull; /* the sum of the positive couplings, as they are stored */
};

ROW void store_finest(const struct finest *in, int index, int k, const struct finest_row *row,
                      bool coupled, int form)
{
    const struct stencil *a = &in->stencil;
    FOR_LINKS(slot, sign, a, form)
        if (sign > 0) {
            const float coupling = row->couplings[slot];
            set_entry(a->couplings, slot * a->pitch + index, k,
                      form & NARROW ? rounded(positive_part(coupling), form) : coupling, form);
            if (form & NARROW)
                (in->couplings + slot * a->pitch + index)[k] = coupling;
        }
    const float row_sum = rounded(row->row_sum, form), scale = scale_from(row_sum, row->pull, form);
    set_entry(a->row_sums, index, k, row_sum, form);
    set_entry(a->scale, index, k, coupled ? scale : -scale, form);
    if (form & NARROW)
        (in->row_sums + index)[k] = row->row_sum;
}

ROW struct row load_finest_row(const struct finest *in, const finest_run *at, int k, int form)
{
    const struct point *padded = &at->run.from;
    struct finest_row own = EMPTY;
    struct row row = empty_row();
    const bool is_row = !is_padding(&in->stencil.grid, padded, form);
    const double share = is_row ? 1 : 0;
    const double diagonal = share * (&AT(in->a.diagonal, at->row))[k];
    double sum = 0, highest = 0;
    float nonzeros = 0, unevenness = 0;
    FOR_LINKS(slot, sign, &in->stencil, form) {
        const double entry = share * entry_towards(&in->a, at, k, slot, sign, form);
        const float coupling = (float)in_units(0.0 - entry, in->scale, form),
                    behind = own.couplings[slot];
        sum = (sign > 0 && slot == 0 ? sum + diagonal : sum) + entry;
        highest = larger(entry, highest);
        nonzeros += coupling != 0 ? 1.0F : 0.0F;
        own.pull += rounded(positive_part(coupling), form);
        own.couplings[slot] = coupling;
        if (sign > 0)
            unevenness +=
                at->inside_along[slot] * (positive_part(coupling - UNEVEN_RATIO * behind) +
                                          positive_part(behind - UNEVEN_RATIO * coupling));
    }
    own.row_sum = row_sum_of(in->stencil.count > 0 ? sum : diagonal, diagonal, in->scale, form);
    store_finest(in, padded->index, k, &own, (form & NARROW ? own.pull : nonzeros) > 0, form);

    row.total[LOADED_NONZEROS] = (double)nonzeros + (diagonal != 0 ? 1.0 : 0.0);
    row.total[SOME_UNCOUPLED] = (is_row & (nonzeros == 0)) ? 1.0 : 0.0;
    row.total[SOME_SIGN_WRONG] =
        larger(larger(highest - ASSEMBLY_SHARE * diagonal, -sum - SLIGHT_SUM * diagonal), 0);
    row.total[SOME_UNEVEN] = (double)unevenness;
    row.total[SOME_INNER_SUM] = (double)(at->inside * fabs(own.row_sum));
    return row;
}
