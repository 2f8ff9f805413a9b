/* Block cyclic reduction. At each level, a team takes one multiple of the stride: it gathers from
 * the two blocks that the level before eliminated beside it, and is eliminated if it is odd. */
#pragma once

#include "kernels/cholesky/factors.h"
#include "kernels/cholesky/team.h"

ROW double *block_of(const struct cyclic_reduction *in, int block, int w)
{
    return in->blocks + block_start(in->chunks.count, block, w);
}

ROW double *part_of_z(const struct cyclic_reduction *in, int block, int w)
{
    return in->z + (int64_t)(block - 1) * w;
}

/* Puts together what the chunks on both sides have left of block k. */
ROW void assemble(const struct cyclic_reduction *in, double *block, int k, bool eliminated, int w,
                  struct team team)
{
    for (int j = 0; j < w; j++)
        FOR_LANES(c, 0, w, team) {
            double *left = &block[j * 3 * w + c];
            left[w] += *left;
            *left = k > 1 && eliminated ? block_of(in, k - 1, w)[c * 3 * w + 2 * w + j] : 0;
        }
}

/* Takes in the Schur complement of an eliminated neighbour, whose sides face `towards` this block
 * and `away` from it. A block about to be eliminated also gets its coupling to the one beyond. */
ROW void absorb(double *block, const double *neighbour, int towards, int away, bool eliminated,
                int w, struct team team)
{
    struct update update = {block + w, neighbour + towards, neighbour + towards, 3 * w, 3 * w, w, w,
                            w};
    subtract_product(update, team);
    if (eliminated) {
        update.out = block + away;
        update.b = neighbour + away;
        subtract_product(update, team);
    }
}

ROW void divide_by_pivot(const struct cyclic_reduction *in, double *row, int64_t i, int at, int w,
                         struct team team)
{
    /* Rounding errors add up at random over the chunks that the pivot stands for. */
    const struct pivot pivot = judge_pivot(row[at], i < in->chunks.n ? in->diagonal[i] : 0,
                                           in->pivoting.rounding * sqrt((double)in->stride));
    const double scale = 1 / sqrt(pivot.value);
    if (pivot.negative)
        *in->pivoting.indefinite = 1;
    meet(team);
    FOR_LANES(c, 0, 3 * w, team)
        row[c] = pivot.sound ? row[c] * scale : 0;
    meet(team);
    if (team.lane == 0)
        row[at] = scale;
    meet(team);
}

/* Cholesky's elimination on the rows of [left | middle | right], a panel at a time. What it
 * leaves below the middle's diagonal is never used. */
ROW void eliminate(const struct cyclic_reduction *in, double *block, int64_t first_row, int w,
                   struct team team)
{
    const int pitch = 3 * w;
    for (int top = 0; top < w; top += PANEL) {
        double *panel = &block[(ptrdiff_t)top * pitch];
        const int height = w - top < PANEL ? w - top : PANEL;
        const struct update above = {panel, block + w + top, block, pitch,
                                     pitch, height,          pitch, top};
        meet(team);
        subtract_panel(above, PANEL, team);
        for (int j = 0; j < height; j++) {
            double *row = &panel[(ptrdiff_t)j * pitch];
            const struct update within = {row, panel + w + top + j, panel, pitch, pitch, 1, pitch,
                                          j};
            subtract_panel(within, 1, team);
            meet(team);
            divide_by_pivot(in, row, first_row + top + j, w + top + j, w, team);
        }
    }
}

ROW struct row factor_row(const struct cyclic_reduction *in, int i, int form)
{
    const int lanes = form ? 1 : in->lanes, number = i / lanes;
    const struct team team = team_of(i, lanes);
    if (!takes_part(team))
        return empty_row();
    const int w = form ? form : in->chunks.width, k = (number + 1) * in->stride;
    const int half = in->stride / 2;
    const bool eliminated = number % 2 == 0;
    double *home = block_of(in, k, w);
    double registers[3 * WIDEST_UNROLLED * WIDEST_UNROLLED] = EMPTY;
    double *block = form ? registers : home;
    FOR_UNROLLED(int c = 0; c < 3 * form * form; c++)
        registers[c] = home[c];
    if (half == 0) {
        assemble(in, block, k, eliminated, w, team);
    } else {
        for (int j = 0; eliminated && j < w; j++)
            FOR_LANES(c, 0, w, team)
                block[j * 3 * w + c] = block[j * 3 * w + 2 * w + c] = 0;
        meet(team);
        absorb(block, block_of(in, k - half, w), 2 * w, 0, eliminated, w, team);
        if (half <= in->chunks.count - k)
            absorb(block, block_of(in, k + half, w), 0, 2 * w, eliminated, w, team);
    }
    if (eliminated)
        eliminate(in, block, (int64_t)(k - 1) * in->chunks.length, w, team);
    FOR_UNROLLED(int c = 0; c < 3 * form * form; c++)
        home[c] = registers[c];
    return empty_row();
}

/* z -= side' y, for an eliminated neighbour's side and its part y of the vector. */
ROW void gather(const struct cyclic_reduction *in, double *z, int neighbour, int side, int w,
                struct team team)
{
    const struct update update = {
        z, part_of_z(in, neighbour, w), block_of(in, neighbour, w) + side, 1, 3 * w, 1, w, w};
    subtract_panel(update, 1, team);
}

/* Solves U'y = r, from the first level to the last. */
ROW struct row forward_row(const struct cyclic_reduction *in, int i, int form)
{
    const int lanes = form ? 1 : in->lanes, number = i / lanes;
    const struct team team = team_of(i, lanes);
    if (!takes_part(team))
        return empty_row();
    const int w = form ? form : in->chunks.width, k = (number + 1) * in->stride;
    const int half = in->stride / 2;
    double *z = part_of_z(in, k, w);

    if (half == 0) {
        FOR_LANES(c, 0, w, team)
            z[c] += k > 1 ? in->spills[(int64_t)(k - 1) * w + c] : 0;
    } else {
        gather(in, z, k - half, 2 * w, w, team);
        if (half <= in->chunks.count - k)
            gather(in, z, k + half, 0, w, team);
    }
    if (number % 2)
        return empty_row();

    const double *u = block_of(in, k, w) + w;
    for (int j = 0; j < w; j++) {
        synchronise(team);
        const double y = z[j] * u[j * 3 * w + j];
        FOR_LANES(c, j + 1, w, team)
            z[c] = fma(-u[j * 3 * w + c], y, z[c]);
    }
    synchronise(team);
    FOR_LANES(c, 0, w, team)
        z[c] *= u[c * 3 * w + c];
    return empty_row();
}

/* Solves Uz = y, from the last level to the first. Only odd multiples of the stride have teams. */
ROW struct row backward_row(const struct cyclic_reduction *in, int i, int form)
{
    const int lanes = form ? 1 : in->lanes, number = i / lanes;
    const struct team team = team_of(i, lanes);
    if (!takes_part(team))
        return empty_row();
    const int w = form ? form : in->chunks.width, k = (2 * number + 1) * in->stride;
    const double *block = block_of(in, k, w), *u = block + w;
    double *z = part_of_z(in, k, w);

    FOR_LANES(j, 0, w, team) {
        double sum = z[j];
        for (int c = 0; k > in->stride && c < w; c++)
            sum = fma(-block[j * 3 * w + c], part_of_z(in, k - in->stride, w)[c], sum);
        for (int c = 0; in->stride <= in->chunks.count - k && c < w; c++)
            sum = fma(-block[j * 3 * w + 2 * w + c], part_of_z(in, k + in->stride, w)[c], sum);
        z[j] = sum;
    }
    for (int c = w - 1; c > 0; c--) {
        synchronise(team);
        const double x = z[c] * u[c * 3 * w + c];
        FOR_LANES(j, 0, c, team)
            z[j] = fma(-u[j * 3 * w + c], x, z[j]);
    }
    synchronise(team);
    FOR_LANES(j, 0, w, team)
        z[j] *= u[j * 3 * w + j];
    return empty_row();
}
