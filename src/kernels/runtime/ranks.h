/* The ranks that share one system, as the host sees them.
 *
 * A failed queue does nothing, and the other ranks must not wait for it. So all that the host
 * starts among them begins with a census, and a failed rank answers those from wherever it next
 * stops: in queue_forgive or queue_leave. In one process, each call here leaves things as they are.
 */
#pragma once

#include "kernels/runtime/arena.h"

struct ranks {
    cgsolve_ranks transport;
    bool direct;    /* it takes device memory, and can be a part of a graph */
    bool staged;    /* some GPU's data pass through its host */
    bool in_flight; /* the stream holds work that waits for other ranks */
};

static inline int own_rank(const struct queue *queue)
{
    return queue->ranks ? queue->ranks->transport.rank : 0;
}

static inline int count_ranks(const struct queue *queue)
{
    return queue->ranks ? queue->ranks->transport.count : 1;
}

/* Whether no rank has failed. If one has, so has this queue. */
bool ranks_agree(struct queue *queue);

/* For queue.c. A failure is forgiven only if all ranks have stopped at the same place for that. */
bool ranks_forgive(struct queue *queue, cgsolve_status status, int place);
void ranks_conclude(struct queue *queue); /* gives all the same status and message */
void ranks_await(struct queue *queue);    /* the stream, unless some rank has given up */

/* Steps that run between these need no census of their own. The first returns false if they must
 * not run, and then the second is not called. */
bool open_batch(struct queue *queue);
void close_batch(struct queue *queue);

/* Records a failure of the transport. */
bool ranks_worked(struct queue *queue, int code);

/* On host memory. After a failure the results mean nothing, and pointers are NULL. */
void ranks_reduce(struct queue *queue, int64_t *words, int64_t count, cgsolve_reduction how);
int64_t ranks_sum(struct queue *queue, int64_t own);
int64_t ranks_maximum(struct queue *queue, int64_t own);
int64_t ranks_minimum(struct queue *queue, int64_t own);
bool ranks_differ(struct queue *queue, int64_t own);
void ranks_broadcast(struct queue *queue, int root, void *data, size_t bytes);

/* Compares MOST_SETTINGS in one meeting. Names the first that is not the same on all, or is NULL.
 */
enum { MOST_SETTINGS = 6 };
struct setting {
    const char *name;
    int64_t value;
};
const char *ranks_first_difference(struct queue *queue, const struct setting *own);

/* Where each rank's things start if all lie in rank order, and then their number. */
int64_t *ranks_cuts(struct arena *memory, int64_t own);

/* Items in rank order, of which those of rank k start at cuts[k]. */
struct parcels {
    void *items;
    int64_t *cuts;
};

/* What every rank has for this one, and what every rank has. */
struct parcels ranks_deliver(struct arena *memory, struct parcels outgoing, size_t size);
struct parcels ranks_gather(struct arena *memory, const void *own, int64_t count, size_t size);

/* Turns counts, which lie from places[1] on, into cursors that end as the starts, once each has
 * been advanced for all its items. Returns their sum. */
int64_t to_cursors(int64_t *places, int64_t count);

/* The rank that holds number `at`. */
int owner_of(const int64_t *cuts, int ranks, int64_t at);
