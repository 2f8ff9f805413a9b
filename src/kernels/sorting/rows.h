/* Prefix sums, and sorting within rows. */
#pragma once

#include <stdlib.h>

#include "kernels/runtime/team.h"
#include "kernels/sorting/kernels.h"

ROW int64_t end_of_chunk(const struct scan *in, int chunk)
{
    const int64_t end = ((int64_t)chunk + 1) * CHUNK;
    return end < in->length ? end : in->length;
}

ROW struct row sum_chunk_row(const struct scan *in, int chunk, int form)
{
    const struct team team = own_team(form);
    const int64_t first = (int64_t)chunk * CHUNK, end = end_of_chunk(in, chunk);
    int64_t sum = 0;
    FOR_PLACES(at, first, end, team)
        sum += in->counts[at];
    sum = team_count(sum, team);
    if (team.lane == 0)
        in->chunk_sums[chunk] = sum;
    return empty_row();
}

/* The chunks' sums have been scanned already. */
ROW struct row scan_chunk_row(const struct scan *in, int chunk, int form)
{
    const struct team team = own_team(form);
    const int64_t first = (int64_t)chunk * CHUNK, end = end_of_chunk(in, chunk);
    int64_t before = in->chunk_sums ? in->chunk_sums[chunk] : in->first;
    FOR_ROUNDS(at, first, end, team) {
        const int64_t own = at < end ? in->counts[at] : 0;
        int64_t through = own;
        FOR_UNROLLED(int distance = 1; distance < team.lanes; distance *= 2) {
            const int64_t earlier = FROM_LANE(through, team.lane - distance, team);
            through += team.lane >= distance ? earlier : 0;
        }
        if (at < end)
            in->counts[at] = before + through - own;
        before += FROM_LANE(through, team.lanes - 1, team);
    }
    if (team.lane == 0 && end == in->length)
        in->counts[end] = before;
    return empty_row();
}

#ifdef __CUDACC__

enum { KEYS_A_LANE = 6 };

/* Each key goes to its rank. No two are equal. */
ROW void sort_few_keys(uint64_t *keys, int count, struct team team)
{
    uint64_t own[KEYS_A_LANE];
    int ranks[KEYS_A_LANE] = EMPTY;
    FOR_UNROLLED(int u = 0; u < KEYS_A_LANE; u++)
        own[u] = team.lane + u * team.lanes < count ? keys[team.lane + u * team.lanes] : 0;
    for (int k = 0; k < count; k++)
        FOR_UNROLLED(int u = 0; u < KEYS_A_LANE; u++)
            ranks[u] += keys[k] < own[u];
    synchronise(team);
    FOR_UNROLLED(int u = 0; u < KEYS_A_LANE; u++)
        if (team.lane + u * team.lanes < count)
            keys[ranks[u]] = own[u];
}

/* Batcher's bitonic network, drawn so that every comparison ascends, which suits any length. */
ROW void sort_keys(uint64_t *keys, int64_t count, struct team team)
{
    if (count <= KEYS_A_LANE * team.lanes)
        return sort_few_keys(keys, (int)count, team);
    for (int64_t run = 2; run / 2 < count; run *= 2)
        for (int64_t half = run / 2; half > 0; half /= 2) {
            for (int64_t pair = team.lane;; pair += team.lanes) {
                const int64_t low = 2 * pair - (pair & (half - 1));
                const int64_t high = low ^ (half == run / 2 ? run - 1 : half);
                if (low >= count)
                    break;
                const uint64_t first = keys[low], second = high < count ? keys[high] : first;
                if (second < first) {
                    keys[low] = second;
                    keys[high] = first;
                }
            }
            synchronise(team);
        }
}

#else

static inline int by_key(const void *a, const void *b)
{
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

ROW void sort_keys(uint64_t *keys, int64_t count, UNUSED struct team team)
{
    if (count > LONG_ROW)
        qsort(keys, count, sizeof *keys, by_key);
    for (int64_t next = 1; next < count; next++) {
        const uint64_t key = keys[next];
        int64_t at = next;
        for (; at > 0 && keys[at - 1] > key; at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
}

#endif

ROW struct row sort_row(const struct keyed_rows *in, int i, int form)
{
    sort_keys(in->keys + in->starts[i], in->starts[i + 1] - in->starts[i], own_team(form));
    return empty_row();
}

#define COMPILED_KERNELS SORTING_KERNELS
