/* What a level needs that is cut among ranks: roots by rounds in which news travels one step at a
 * time, and the mirrors of entries that lie on another rank. */
#pragma once

#include "kernels/amg/aggregation.h"
#include "kernels/amg/galerkin.h"

/* A row's claim is 0 once it is ruled out, and above all keys once it is a root, which it names. */
#define ROOT_CLAIM ((int64_t)1 << 40)

ROW bool is_open(int64_t claim)
{
    return claim > 0 && claim < ROOT_CLAIM;
}

ROW int64_t greatest_around(const struct aggregation *in, const int64_t *claims, int i)
{
    const int *near = strong_of(in, i), degree = in->degree[i];
    int64_t greatest = claims[i];
    for (int k = 0; k < degree; k++)
        greatest = claims[near[k]] > greatest ? claims[near[k]] : greatest;
    return greatest;
}

ROW struct row stake_claim_row(const struct claiming *in, int i, UNUSED int form)
{
    in->nearby[i] = in->claims[i] =
        in->of.degree[i] > 0 ? 1 + (int64_t)key_of(name_of(&in->of, i)) : 0;
    return empty_row();
}

/* Only an open claim can be bettered or withdrawn. */
ROW struct row hear_claims_row(const struct claiming *in, int i, UNUSED int form)
{
    if (!is_open(in->nearby[i]))
        return empty_row();
    const int64_t greatest = in->nearby[i] = greatest_around(&in->of, in->claims, i);
    if (greatest >= ROOT_CLAIM)
        in->of.aggregate[i] = (int)(greatest - ROOT_CLAIM);
    return empty_row();
}

/* The roots are those of choose_root_row. */
ROW struct row settle_claim_row(const struct claiming *in, int i, UNUSED int form)
{
    const int64_t claim = in->claims[i];
    if (!is_open(claim))
        return empty_row();
    const int64_t greatest = greatest_around(&in->of, in->nearby, i);
    in->claims[i] = greatest >= ROOT_CLAIM ? 0
                    : greatest == claim    ? ROOT_CLAIM + name_of(&in->of, i)
                                           : claim;
    if (!*in->of.unfinished)
        *in->of.unfinished = 1;
    return empty_row();
}

/* The starts of the own rows, with empty ones around them. */
ROW struct row embed_row(const struct mirroring *in, int i, UNUSED int form)
{
    const int own = i < in->rows.first ? 0 : (i < in->rows.end ? i : in->rows.end) - in->rows.first;
    in->own.starts[i] = in->all.starts[own];
    return empty_row();
}

/* Which of ghost j's entries is the mirror of one in row i. */
ROW int mirror_in(const struct mirroring *in, int j, int i)
{
    return find_column(&in->all, j, (int)global_of(&in->rows, i));
}

ROW struct row take_mirrors_row(const struct mirroring *in, int i, UNUSED int form)
{
    const struct sparse *a = &in->own;
    for (int64_t at = a->starts[i]; at < a->starts[i + 1]; at++) {
        const int j = a->columns[at];
        if (!is_own(&in->rows, j) && stands(in->bounds, j, i))
            a->values[at] = in->all.values[in->all.starts[j] + mirror_in(in, j, i)];
    }
    return empty_row();
}

/* Of two blocks, the one above the diagonal stands. */
ROW struct row take_mirror_blocks_row(const struct mirroring *in, int i, UNUSED int form)
{
    const struct sparse *a = &in->own;
    const int size = in->size;
    for (int k = 0; k < length_of(a, i) && a->columns[a->starts[i] + k] < in->rows.first; k++) {
        const int j = a->columns[a->starts[i] + k];
        const struct block out = block_at(a, i, k, size, size);
        const struct block mirror = block_at(&in->all, j, mirror_in(in, j, i), size, size);
        for (int r = 0; r < size; r++)
            for (int c = 0; c < size; c++)
                out.values[r * out.pitch + c] = mirror.values[c * mirror.pitch + r];
    }
    return empty_row();
}
