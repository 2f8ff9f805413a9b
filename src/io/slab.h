/* The rows of a system that one of several ranks reads, and where they lie in a file's arrays. */
#pragma once

#include "io/task.h"

/* Whose slab is wanted. */
struct share {
    int rank, ranks;
};
#define WHOLE ((struct share){0, 1})

bool check_share(struct task *task, struct share share);

static inline int64_t most_rows(struct share share)
{
    return (int64_t)CGSOLVE_MAX_ROWS * share.ranks;
}

/* Consecutive rows, or columns. */
struct slab {
    int64_t first, length;
};
struct slab slab_of(int64_t n, struct share share);

/* Some values of an array, counted as if it had one axis: `count` runs of `length` values each,
 * which begin at `first` and then every `stride`. */
struct runs {
    int64_t first, length, count, stride;
};

static inline struct runs one_run(int64_t first, int64_t length)
{
    return (struct runs){first, length, 1, 0};
}

/* A slab of each of `count` lines of n values. The lines follow each other, or are interleaved. */
struct runs runs_of(struct slab slab, int64_t n, int64_t count, bool interleaved);

/* Where value k of the runs lies in the array. All zeros stands for the whole array. */
int64_t place_in_array(struct runs runs, int64_t k);
