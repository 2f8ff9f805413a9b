/* How ranks learn of each other's failures, and recover from one together. */
#include <sched.h>
#include <stdio.h>

#include "kernels/runtime/backend.h"

/* Where a rank is. Any other place is one at which it would forgive a failure. */
enum { WORKING = -2, LEAVING = -1 };

/* The greatest of each over the ranks. */
struct census {
    int64_t failure; /* that of the lowest rank that has one of its own, or 0 */
    int64_t place, negated_place;
    int64_t unforgivable;
};

enum { STATUS_BITS = 8 };

static int failed_rank(const struct queue *queue, const struct census *census)
{
    return count_ranks(queue) - (int)(census->failure >> STATUS_BITS);
}

bool ranks_worked(struct queue *queue, int code)
{
    return code == 0 || queue_fail(queue, CGSOLVE_DEVICE_FAILED,
                                   "communication between the ranks failed, with code %d", code);
}

static struct census take_census(struct queue *queue, int place, cgsolve_status forgivable)
{
    const cgsolve_ranks *transport = &queue->ranks->transport;
    const bool own = !queue_ok(queue) && !queue->anothers_failure;
    const int64_t precedence = transport->count - transport->rank;
    struct census census = {own ? precedence << STATUS_BITS | queue->status : 0, place, -place,
                            own && queue->status != forgivable};
    if (!ranks_worked(queue,
                      transport->reduce(transport->context, &census.failure,
                                        sizeof census / sizeof(int64_t), CGSOLVE_MAXIMUM, NULL)))
        return (struct census){0, place, -place, .unforgivable = 1};
    if (census.failure && queue_ok(queue)) {
        queue_fail(queue, (cgsolve_status)(census.failure % (1 << STATUS_BITS)), "rank %d failed",
                   failed_rank(queue, &census));
        queue->anothers_failure = true;
    }
    return census;
}

bool ranks_agree(struct queue *queue)
{
    if (queue->ranks && queue_ok(queue))
        take_census(queue, WORKING, CGSOLVE_OK);
    return queue_ok(queue);
}

bool ranks_forgive(struct queue *queue, cgsolve_status status, int place)
{
    if (queue->beyond_recovery)
        return false;
    struct census census;
    do
        census = take_census(queue, place, status);
    while (-census.negated_place == WORKING);
    queue->beyond_recovery = census.place != -census.negated_place;
    const bool forgiven = !queue->beyond_recovery && !census.unforgivable;
    queue->anothers_failure &= !forgiven;
    return forgiven;
}

/* These befall a rank, and say nothing of the system. */
static bool names_rank(cgsolve_status status)
{
    return status == CGSOLVE_NO_MEMORY || status == CGSOLVE_NO_MEMORY_FOR_PRECONDITIONER ||
           status == CGSOLVE_NO_DEVICE || status == CGSOLVE_DEVICE_FAILED ||
           status == CGSOLVE_CALLBACK_FAILED;
}

void ranks_conclude(struct queue *queue)
{
    struct census census;
    do
        census = take_census(queue, LEAVING, CGSOLVE_OK);
    while (census.place != LEAVING || -census.negated_place != LEAVING);
    queue->anothers_failure = queue->beyond_recovery = false;
    if (!census.failure)
        return;

    const cgsolve_ranks *transport = &queue->ranks->transport;
    const int rank = failed_rank(queue, &census);
    union {
        cgsolve_error error;
        int64_t words[sizeof(cgsolve_error) / sizeof(int64_t)];
    } said = {.words = {0}};
    if (rank == transport->rank)
        said.error = queue->error;
    transport->reduce(transport->context, said.words, sizeof said / sizeof(int64_t), CGSOLVE_SUM,
                      NULL);
    const cgsolve_status status = (cgsolve_status)(census.failure % (1 << STATUS_BITS));
    queue->status = CGSOLVE_OK;
    if (names_rank(status))
        queue_fail(queue, status, "on rank %d, %s", rank, said.error.message);
    else
        queue_fail(queue, status, "%s", said.error.message);
}

bool open_batch(struct queue *queue)
{
    if (queue->batches == 0 && !ranks_agree(queue))
        return false;
    queue->batches++;
    return true;
}

/* The others have queued work that waits for this rank's, and no census would reach them. */
void close_batch(struct queue *queue)
{
    const struct ranks *ranks = queue->ranks;
    if (--queue->batches == 0 && ranks && ranks->direct && queue->status == CGSOLVE_DEVICE_FAILED)
        ranks->transport.alarm(ranks->transport.context, true);
}

void ranks_await(struct queue *queue)
{
    struct ranks *ranks = queue->ranks;
    const cgsolve_ranks *transport = &ranks->transport;
    if (!ranks->in_flight)
        return;
    ranks->in_flight = false;
    while (!queue->device->backend->is_idle(queue) && !transport->alarm(transport->context, false))
        sched_yield();
    if (transport->alarm(transport->context, queue->status == CGSOLVE_DEVICE_FAILED))
        queue_fail(queue, CGSOLVE_DEVICE_FAILED, "the GPUs lost touch, as one of them failed");
}
