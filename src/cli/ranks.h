/* The processes of one run. cgsolve links one_rank.c, and cgsolve-mpi links mpi_ranks.c. Nothing
 * else tells the two programs apart. */
#pragma once

#include <stdbool.h>

#include "cgsolve.h"

void start_ranks(void);
int own_rank(void);
int rank_count(void);

/* Rank 0 prints, writes the files, and reads those that cannot be read in slabs. */
static inline bool is_leader(void)
{
    return own_rank() == 0;
}

/* Copies bytes from an address in a rank's memory. That rank answers when it is next in
 * meet_ranks, and must keep them until it comes out. */
void fetch_from_rank(int rank, const void *there, void *here, size_t bytes);

/* Whether open_on_ranks may run on a thread of its own. */
bool may_open_on_thread(void);

/* All ranks call the rest together. */

/* Waits for all, and returns the first rank that has failed, or NO_RANK. */
enum { NO_RANK = -1 };
int meet_ranks(bool has_failed);

/* A rank that has failed goes to meet_ranks instead of these. So meet first, with `agree`, if one
 * may have failed since the last meeting. */
void broadcast(int root, void *data, size_t bytes);
cgsolve_status open_on_ranks(const char *name, const cgsolve_device_options *options,
                             cgsolve_device **device, cgsolve_error *error);
void end_ranks(void);
