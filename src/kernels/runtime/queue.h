/* A line of work on a device, which remembers its first failure and does nothing after it. So a
 * caller needs to look only before it acts on something that it has read back. */
#pragma once

#include <fenv.h>

#include "cgsolve.h"
#include "kernels/runtime/step.h"

struct queue {
    cgsolve_device *device;
    cgsolve_status status;
    cgsolve_error error;

    /* Device memory: the totals of the last step, and the tile sums on the way to them. */
    double *totals, *partials;
    int partials_pitch;

    int64_t device_bytes; /* taken through this queue, and not yet given back */
    void *capture;        /* the stream that steps go to while a GPU records a graph */
    fenv_t callers_environment;

    /* See ranks.h. They are NULL in one process, and for work that is the rank's own affair. */
    struct ranks *ranks;
    bool anothers_failure, beyond_recovery;
    int batches; /* that are open, one within another */
};

/* Any thread of the caller's may have set flush-to-zero, or another rounding. Returns what this
 * thread is to set again afterwards. */
fenv_t enter_default_arithmetic(void);

/* Each public call lies between these two. Leaving hands over the failure, and forgets it. */
void queue_enter(struct queue *queue);
cgsolve_status queue_leave(struct queue *queue, cgsolve_error *error);

/* The same, for a call that does not wait for its results. */
cgsolve_status queue_leave_in_flight(struct queue *queue, cgsolve_error *error);

/* Within such a call, the caller's own code runs as it would outside, from this until the
 * next queue_enter. */
void queue_step_out(struct queue *queue);

/* Returns false, for `return queue_fail(...)`. */
__attribute__((format(printf, 3, 4))) bool queue_fail(struct queue *queue, cgsolve_status status,
                                                      const char *format, ...);

static inline bool queue_ok(const struct queue *queue)
{
    return queue->status == CGSOLVE_OK;
}

/* Forgets a failure of this kind, for work that can be done without. All ranks do so, or none. */
#define queue_forgive(queue, status) queue_forgive_at(queue, status, __LINE__)
void queue_forgive_at(struct queue *queue, cgsolve_status status, int place);

/* Makes room for the totals of steps with this many rows and a quarter more for padding, and at
 * least with SOME_ROWS. A prepared plan holds on to that room, so it must not grow while there is
 * one. */
enum { SOME_ROWS = 4 * TILE };
void queue_reserve_totals(struct queue *queue, int rows);
void queue_release_totals(struct queue *queue);

/* Lends the queue the device's own room, for one total of any number of rows. That never moves, so
 * a graph of the caller's may hold on to it. */
void queue_borrow_sums(struct queue *queue);

void queue_run(struct queue *queue, struct step step);
void queue_run_steps(struct queue *queue, const struct step *steps, int count);
bool meets_ranks(const struct step *step);

/* Runs the step and waits for its totals, which are zeros after a failure. */
struct totals {
    double of[MOST_TOTALS];
};
struct totals queue_measure(struct queue *queue, struct step step);

void queue_copy(struct queue *queue, void *to, const void *from, size_t bytes);
void queue_zero(struct queue *queue, void *memory, size_t bytes);
bool queue_on_device(struct queue *queue, const void *memory);
void queue_wait(struct queue *queue);
