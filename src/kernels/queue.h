/* A line of work on a device, which remembers its first failure and does nothing after it. So a
 * caller needs to look only before it acts on something that it has read back. */
#ifndef KERNELS_QUEUE_H
#define KERNELS_QUEUE_H

#include <fenv.h>

#include "cgsolve.h"
#include "kernels/plan.h"

#ifdef __cplusplus
extern "C" {
#endif

struct queue {
    cgsolve_device *device;
    cgsolve_status status;
    cgsolve_error error;

    /* Device memory: the totals of the last step, and the tile sums on the way to them. */
    double *totals, *partials;
    int partials_pitch;

    int64_t device_bytes; /* taken through this queue, and not yet given back */
    int callers_gpu;
    fenv_t callers_environment;
};

/* Each public call lies between these two. `leave` hands over the failure, and forgets it. */
void enter(struct queue *queue);
cgsolve_status leave(struct queue *queue, cgsolve_error *error);

/* Returns false, for `return fail(...)`. */
__attribute__((format(printf, 3, 4))) bool fail(struct queue *queue, cgsolve_status status,
                                                const char *format, ...);

static inline bool ok(const struct queue *queue)
{
    return queue->status == CGSOLVE_OK;
}

/* Makes room for the totals of steps with this many rows. */
void reserve_totals(struct queue *queue, int rows);
void release_totals(struct queue *queue);

void run_step(struct queue *queue, struct step step);
void run_steps(struct queue *queue, const struct step *steps, int count);

/* Runs the step and waits for its totals, which are zeros after a failure. */
struct totals {
    double of[MOST_TOTALS];
};
struct totals measure(struct queue *queue, struct step step);

void copy_bytes(struct queue *queue, void *to, const void *from, size_t bytes);
void zero_bytes(struct queue *queue, void *memory, size_t bytes);
bool on_device(struct queue *queue, const void *memory);
bool on_host(struct queue *queue, const void *memory);
void wait_for(struct queue *queue);

#ifdef __cplusplus
}
#endif

#endif
