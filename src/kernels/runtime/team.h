/* A team shares the work of one row: some lanes of a warp on a GPU, and one thread on the CPU. What
 * a team computes must not depend on how many lanes it has. */
#pragma once

#include "kernels/runtime/atomic.h"
#include "kernels/runtime/row.h"

struct team {
    int lane, lanes;
    bool in_step; /* with the other teams of its warp */
};

/* In a kernel with the trait TEAMS. */
ROW struct team own_team(int form)
{
#ifdef __CUDACC__
    const struct team team = {(int)threadIdx.x % lanes_of(form), lanes_of(form)};
#else
    const struct team team = {0, 1};
    (void)form;
#endif
    return team;
}

#define FOR_LANES_AS(type, c, first, end, team) \
    for (type c = (first) + (ON_GPU ? (team).lane : 0); c < (end); c += ON_GPU ? (team).lanes : 1)
#define FOR_LANES(c, first, end, team) FOR_LANES_AS(int, c, first, end, team)
#define FOR_PLACES(at, first, end, team) FOR_LANES_AS(int64_t, at, first, end, team)

/* The same with all the lanes in every round, so in the last some are past the end. */
#define FOR_ROUNDS(at, first, end, team) FOR_PLACES(at, first, (end) + (team).lane, team)

#ifdef __CUDACC__

ROW unsigned lanes_mask(struct team team)
{
    return (0xFFFFFFFFU >> (WARP - team.lanes)) << (threadIdx.x % WARP - team.lane);
}

ROW unsigned meeting_mask(struct team team)
{
    return team.in_step ? ~0U : lanes_mask(team);
}

/* After this, each lane sees what the others have stored. */
ROW void synchronise(struct team team)
{
    if (team.lanes > 1)
        __syncwarp(meeting_mask(team));
}

/* A bit for each lane that says yes. */
ROW unsigned team_votes(bool yes, struct team team)
{
    if (team.lanes == 1)
        return yes;
    return (__ballot_sync(meeting_mask(team), yes) & lanes_mask(team)) >>
           (threadIdx.x % WARP - team.lane);
}

#define FROM_LANE(value, lane, team) __shfl_sync(meeting_mask(team), value, lane, (team).lanes)
#define COUNT_BITS __popc

#else

ROW void synchronise(UNUSED struct team team)
{
}

ROW unsigned team_votes(bool yes, UNUSED struct team team)
{
    return yes;
}

#define FROM_LANE(value, lane, team) (value)
#define COUNT_BITS(one_bit) (one_bit)

#endif

/* Returns what the counter held. */
ROW int64_t count_one(int64_t *counter)
{
    return shared_add(counter, 1);
}

#define FOR_HALVES(half, team) FOR_UNROLLED(int half = (team).lanes / 2; half > 0; half /= 2)

/* Every lane gets the result of these. */
ROW int64_t team_count(int64_t own, struct team team)
{
    FOR_HALVES(half, team)
        own += FROM_LANE(own, team.lane ^ half, team);
    return own;
}

ROW float team_maximum(float own, struct team team)
{
    FOR_HALVES(half, team) {
        const float other = FROM_LANE(own, team.lane ^ half, team);
        own = other > own ? other : own;
    }
    return own;
}

/* Hands out the next places of a list, in the order of the lanes that want one. */
ROW int next_place(int *length, bool wanted, struct team team)
{
    const unsigned votes = team_votes(wanted, team);
    const int place = *length + (int)COUNT_BITS(votes & ((1U << team.lane) - 1));
    *length += (int)COUNT_BITS(votes);
    return place;
}
