/* Totals across ranks, with the bits of one process.
 *
 * Each rank owns whole tiles, and TILE tiles are a block. A total's record has one word for each
 * block that lies on one rank, and one for each tile of a block that is cut. A rank fills in its
 * own words and zeroes the rest, and the records are added as integers, which is exact. Every rank
 * then finishes the usual tree. */
#pragma once

#include "kernels/runtime/arena.h"

/* Rank k owns the tiles that begin from row cuts[k] on, up to those of the next rank. In a step
 * that has this share, the rank's first tile is number `first_tile`. */
const struct share *make_share(struct arena *memory, const int64_t *cuts, int first_tile);

/* Takes the place of a back end's `finish`. */
void finish_across_ranks(struct queue *queue, const struct share *share,
                         const struct tile_sums *sums);

/* Any words in device memory, in place. They must be zeros whenever the step is skipped. */
struct reduction {
    int64_t *words;
    int64_t count;
    cgsolve_reduction how;
    int64_t *on_host; /* room for them, if they must pass through there */
};
DECLARE_F64(REDUCE, , reduction, )

/* Adds nothing in one process. */
struct plan;
void add_reduction_across_ranks(struct plan *plan, int64_t *words, int64_t count,
                                cgsolve_reduction how);
int run_reduction(struct queue *queue, const struct step *step);

/* Whether the ranks are to communicate for a step that watches this flag. Queued work cannot be
 * called off, so directly they always do, and only what follows it is skipped. */
bool may_meet(struct queue *queue, const int *skip);
bool all_are_ready(struct queue *queue); /* the last thing before they do */

/* What to hand the transport with device memory, for work that is then in flight. */
void *stream_for_ranks(struct queue *queue);

/* Whether this rank's device memory reaches the others by way of copies on its host. */
bool passes_through_host(const struct queue *queue);
