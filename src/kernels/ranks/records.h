/* The records of runtime/share.h. */
#pragma once

#include "kernels/ranks/kernels.h"
#include "kernels/runtime/team.h"

/* Each lane holds every so many of a block's terms. */
enum { OWN_TERMS = ON_GPU ? TILE / WARP : TILE };

/* A GPU keeps them in registers. Unrolling the CPU's thousand would take clang many minutes. */
#ifdef __CUDACC__
#define FOR_OWN_TERMS FOR_UNROLLED
#else
#define FOR_OWN_TERMS for
#endif

ROW double fold_block(double *terms, bool maximum, struct team team)
{
    FOR_OWN_TERMS(int half = OWN_TERMS / 2; half > 0; half /= 2)
        FOR_OWN_TERMS(int k = 0; k < half; k++)
            terms[k] = combine(terms[k], terms[k + half], maximum);
    FOR_HALVES(half, team)
        terms[0] = combine(terms[0], FROM_LANE(terms[0], team.lane ^ half, team), maximum);
    return terms[0];
}

/* 0 for another rank's. A flagged row gets its number in the whole system. A branch would keep a
 * GPU's loads apart. */
ROW double tile_sum(const struct recording *in, int total, int64_t tile)
{
    const struct share *share = &in->share;
    const int64_t before = share->start_tile - share->first_tile;
    const bool own = (tile >= share->start_tile) & (tile < share->end_tile);
    const double sum = in->partials[(int64_t)total * in->pitch + (own ? tile - before : 0)];
    const double renumbering = flags_rows(in->traits, total) ? (double)(before * TILE) : 0;
    return !own ? 0 : sum > 0 ? sum - renumbering : sum;
}

struct block_record {
    int total, block, count;
    int64_t *words;
};

ROW struct block_record record_of(const struct share *share, int i)
{
    const int total = i / share->blocks, block = i % share->blocks;
    const struct block_record record = {
        total, block, share->places[block + 1] - share->places[block],
        share->records + (int64_t)total * share->words + share->places[block]};
    return record;
}

ROW struct row fill_record_row(const struct recording *in, int i, int form)
{
    const struct team team = own_team(form);
    const struct block_record own = record_of(&in->share, i);
    const int64_t first = (int64_t)own.block * TILE;
    if (own.count == 1 && (first < in->share.start_tile || first >= in->share.end_tile)) {
        *own.words = 0;
        return empty_row();
    }
    double terms[OWN_TERMS];
    FOR_OWN_TERMS(int k = 0; k < OWN_TERMS; k++)
        terms[k] = tile_sum(in, own.total, first + team.lane + (int64_t)k * team.lanes);
    if (own.count > 1) {
        FOR_OWN_TERMS(int k = 0; k < OWN_TERMS; k++)
            if (team.lane + k * team.lanes < own.count)
                own.words[team.lane + k * team.lanes] = bits_of(terms[k]);
        return empty_row();
    }
    const double sum = fold_block(terms, is_maximum(in->traits, own.total), team);
    if (team.lane == 0)
        *own.words = bits_of(sum);
    return empty_row();
}

ROW struct row read_record_row(const struct recording *in, int i, int form)
{
    const struct team team = own_team(form);
    const struct block_record own = record_of(&in->share, i);
    double sum = from_bits(*own.words);
    if (own.count > 1) {
        double terms[OWN_TERMS];
        FOR_OWN_TERMS(int k = 0; k < OWN_TERMS; k++) {
            const int tile = team.lane + k * team.lanes;
            terms[k] = tile < own.count ? from_bits(own.words[tile]) : 0;
        }
        sum = fold_block(terms, is_maximum(in->traits, own.total), team);
    }
    if (team.lane == 0)
        in->share.block_sums[own.total * in->block_pitch + own.block] = sum;
    return empty_row();
}
