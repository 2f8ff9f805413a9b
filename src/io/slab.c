#include "io/slab.h"

enum { TILE = 1024 }; /* the solver moves every cut to a multiple of this */

int64_t cgsolve_slab_start(int64_t n, int rank, int ranks)
{
    if (rank <= 0)
        return 0;
    if (rank >= ranks)
        return n;
    /* tiles * rank / ranks, rounded up, in steps that cannot overflow */
    const int64_t tiles = n / TILE + (n % TILE != 0);
    const int64_t before = tiles / ranks * rank + (tiles % ranks * rank + ranks - 1) / ranks;
    return before < tiles ? before * TILE : n;
}

bool check_share(struct task *task, struct share share)
{
    return (share.rank >= 0 && share.rank < share.ranks) ||
           FAIL(task, CGSOLVE_INVALID_ARGUMENT, "there is no rank %d among %d", share.rank,
                share.ranks);
}

struct slab slab_of(int64_t n, struct share share)
{
    const int64_t first = cgsolve_slab_start(n, share.rank, share.ranks);
    return (struct slab){first, cgsolve_slab_start(n, share.rank + 1, share.ranks) - first};
}

struct runs runs_of(struct slab slab, int64_t n, int64_t count, bool interleaved)
{
    return interleaved ? one_run(slab.first * count, slab.length * count)
                       : (struct runs){slab.first, slab.length, count, n};
}

int64_t place_in_array(struct runs runs, int64_t k)
{
    return runs.count > 1 ? runs.first + k / runs.length * runs.stride + k % runs.length
                          : runs.first + k;
}
