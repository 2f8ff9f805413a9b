/* Aggregation: roots that are over two strong steps apart, which the other rows then join. A
 * coupling is c_ij = -a_ij. */
#pragma once

#include "kernels/amg/kernels.h"
#include "kernels/runtime/team.h"

/* Shares of a row's greatest coupling. Flat hexahedra have false couplings of exactly 1/4. */
#define STRONG 0.3125F
#define LEANING 0.5F

/* The smoother alone deals with a row whose sum is this share of its norm. */
#define DOMINANT (2 / 3.0F)

enum { RULED_OUT, UNDECIDED, ROOT };

/* Breaks every tie. No two rows have the same, as each step can be undone. */
ROW uint32_t key_of(int row)
{
    uint32_t key = (uint32_t)row * 0x9E3779B1U;
    key = (key ^ key >> 15) * 0x85EBCA6BU;
    return key ^ key >> 13;
}

ROW int name_of(const struct aggregation *in, int i)
{
    return i + in->renaming;
}

/* A hub would gather rows from far apart, so it is an aggregate of its own. */
ROW struct row assign_role_row(const struct aggregation *in, int i, int form)
{
    const struct sparse *a = &in->of.m.a;
    const struct team team = own_team(form);
    float strongest = 0;
    FOR_PLACES(at, a->starts[i], a->starts[i + 1], team)
        strongest = -a->values[at] > strongest ? -a->values[at] : strongest;
    strongest = team_maximum(strongest, team);
    if (team.lane == 0) {
        const bool left_out = strongest == 0 || in->of.m.row_sums[i] >= DOMINANT * in->of.norms[i];
        const bool hub = length_of(a, i) > in->hub_length;
        in->strongest[i] = left_out || hub ? INFINITY : strongest;
        in->aggregate[i] = left_out ? LEFT_OUT : hub ? name_of(in, i) : FREE;
    }
    return empty_row();
}

/* An edge is strong if both ends find it so, which stops aggregates at jumps. */
ROW struct row list_strong_row(const struct aggregation *in, int i, int form)
{
    const struct sparse *a = &in->of.m.a;
    const struct team team = own_team(form);
    const float least = STRONG * in->strongest[i];
    const int64_t first = a->starts[i], end = least <= FLT_MAX ? a->starts[i + 1] : first;
    int degree = 0;
    FOR_ROUNDS(at, first, end, team) {
        const float coupling = at < end ? -a->values[at] : 0;
        const int j = at < end ? a->columns[at] : i;
        const bool strong =
            (coupling > 0) & (coupling >= least) & (coupling >= STRONG * in->strongest[j]);
        const int k = next_place(&degree, strong, team);
        if (strong || !ON_GPU) /* the CPU would sooner write in vain than branch */
            in->strong[first + k] = j;
    }
    if (team.lane == 0) {
        in->degree[i] = degree;
        in->state[i] = degree > 0 ? UNDECIDED : RULED_OUT;
    }
    return empty_row();
}

ROW const int *strong_of(const struct aggregation *in, int i)
{
    return in->strong + in->of.m.a.starts[i];
}

ROW bool outranks(const struct aggregation *in, int j, uint32_t key)
{
    return (key_of(j) > key) & (in->state[j] != RULED_OUT);
}

/* Whether a row within two strong steps has a greater key, and is or may yet be a root. */
ROW bool must_wait(const struct aggregation *in, int i, struct team team)
{
    const uint32_t key = key_of(i);
    const int *near = strong_of(in, i), degree = in->degree[i];
    bool found = false;
    FOR_LANES(k, 0, degree, team)
        found |= outranks(in, near[k], key);
    if (team_votes(found, team))
        return true;
    for (int k = team.lane; k < degree && !found; k += team.lanes) {
        const int *far = strong_of(in, near[k]), count = in->degree[near[k]];
        for (int m = 0; m < count; m++)
            found |= outranks(in, far[m], key);
    }
    return team_votes(found, team);
}

/* One round. Rows race here, but news that comes late only makes a row wait for the next round. So
 * the roots are always those of taking the rows one by one, from the greatest key down. */
ROW struct row choose_root_row(const struct aggregation *in, int i, int form)
{
    const struct team team = own_team(form);
    if (team_votes(in->state[i] != UNDECIDED, team))
        return empty_row();
    if (must_wait(in, i, team)) {
        if (!*in->unfinished)
            *in->unfinished = 1;
        return empty_row();
    }
    in->state[i] = ROOT;
    in->aggregate[i] = i;
    FOR_LANES(k, 0, in->degree[i], team) {
        const int j = strong_of(in, i)[k], *far = strong_of(in, j), count = in->degree[j];
        in->state[j] = RULED_OUT;
        in->aggregate[j] = i;
        for (int m = 0; m < count; m++)
            if (far[m] != i)
                in->state[far[m]] = RULED_OUT;
    }
    return empty_row();
}

/* A row's couplings, summed by aggregate. Those that come after the first MOST_PULLS are lost. */
enum { MOST_PULLS = 16 };
struct pulls {
    int count, aggregate[MOST_PULLS];
    float sum[MOST_PULLS];
};

ROW void add_pull(struct pulls *pulls, int aggregate, float coupling)
{
    int k = 0;
    while (k < pulls->count && pulls->aggregate[k] != aggregate)
        k++;
    if (k < pulls->count) {
        pulls->sum[k] += coupling;
    } else if (k < MOST_PULLS) {
        pulls->aggregate[k] = aggregate;
        pulls->sum[pulls->count++] = coupling;
    }
}

/* Which is the greatest from `first` on, or -1 if none is above `least`. */
ROW int greatest_pull(const struct pulls *pulls, int first, float least)
{
    int best = -1;
    for (int k = first; k < pulls->count; k++)
        if (pulls->sum[k] > least ||
            (best >= 0 && pulls->sum[k] == least &&
             key_of(pulls->aggregate[k]) > key_of(pulls->aggregate[best]))) {
            best = k;
            least = pulls->sum[k];
        }
    return best;
}

/* A GPU thread fetches several neighbours before it looks at any. */
enum { FETCHED = ON_GPU ? 8 : 1 };
struct neighbours {
    float coupling[FETCHED];
    int column[FETCHED],
        aggregate[FETCHED]; /* the last is FREE where the coupling is below `least` */
};

ROW struct neighbours fetch_neighbours(const struct aggregation *in, int64_t at, int64_t end,
                                       float least)
{
    struct neighbours near;
    FOR_UNROLLED(int u = 0; u < FETCHED; u++) {
        near.coupling[u] = at + u < end ? -in->of.m.a.values[at + u] : 0;
        near.column[u] = at + u < end ? in->of.m.a.columns[at + u] : 0;
    }
    FOR_UNROLLED(int u = 0; u < FETCHED; u++)
        near.aggregate[u] =
            at + u < end && near.coupling[u] >= least ? in->aggregate[near.column[u]] : FREE;
    return near;
}

/* A free row joins the aggregate that pulls hardest. Each pass reads only the one before. */
ROW struct row join_row(const struct aggregation *in, int i, UNUSED int form)
{
    const struct sparse *a = &in->of.m.a;
    int aggregate = in->aggregate[i];
    if (aggregate == FREE) {
        const bool mutual = in->joining == BY_STRONG;
        const float least = (mutual ? STRONG : LEANING) * in->strongest[i];
        struct pulls pulls;
        pulls.count = 0;
        for (int64_t at = a->starts[i], end = a->starts[i + 1]; at < end; at += FETCHED) {
            const struct neighbours near = fetch_neighbours(in, at, end, least);
            FOR_UNROLLED(int u = 0; u < FETCHED; u++)
                if (near.aggregate[u] >= 0 &&
                    (!mutual || near.coupling[u] >= STRONG * in->strongest[near.column[u]]))
                    add_pull(&pulls, near.aggregate[u], near.coupling[u]);
        }
        const int best = greatest_pull(&pulls, 0, 0);
        aggregate = best >= 0                            ? pulls.aggregate[best]
                    : in->joining == BY_LEANING_OR_ALONE ? name_of(in, i)
                                                         : FREE;
    }
    in->next_aggregate[i] = aggregate;
    if (in->joining == BY_LEANING_OR_ALONE)
        in->numbers[i] = aggregate == name_of(in, i);
    return empty_row();
}

/* Aggregates are numbered in the order of their roots. */
ROW struct row number_row(const struct aggregation *in, int i, UNUSED int form)
{
    if (in->aggregate[i] >= 0)
        in->aggregate[i] = (int)in->numbers[in->aggregate[i]];
    return empty_row();
}
