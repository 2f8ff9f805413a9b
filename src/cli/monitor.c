#include "monitor.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "clock.h"
#include "progress.h"

static atomic_bool interrupted; /* any thread may take the signal */

static void note_interrupt(int number)
{
    (void)number;
    interrupted = true;
}

/* The handler stays in place: `timeout` sends its signal twice, and the result must be written.
 * MPI's launchers pass on SIGUSR1 and wait, where the other two soon kill the job. */
void catch_interrupts(void)
{
    const struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
}

/* A rank cannot fail here, as the others are within the solver. */
static bool make_room(struct monitor *monitor, int64_t length)
{
    if (length <= monitor->capacity)
        return true;
    const size_t bytes = 2 * length * sizeof(double);
    double *history = realloc(monitor->history, bytes);
    if (!history) {
        monitor->bytes_refused = bytes;
        return false;
    }
    monitor->history = history;
    monitor->capacity = 2 * length;
    return true;
}

static void record(struct monitor *monitor, const cgsolve_progress *progress)
{
    monitor->tolerance = progress->tolerance;
    monitor->length = progress->first + progress->count;
    memcpy(monitor->history + progress->first, progress->residual_norms,
           progress->count * sizeof(double));
}

int watch_solves(void *monitors, const cgsolve_progress *progress)
{
    struct monitor *monitor = (struct monitor *)monitors + progress->vector;
    if (!make_room(monitor, progress->first + progress->count))
        return true;
    if (progress->first == 0) {
        monitor->started = seconds_now();
        monitor->length_at_start = progress->count;
    }
    record(monitor, progress);
    show_progress(monitor);
    return interrupted;
}
