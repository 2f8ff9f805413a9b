#include "monitor.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "clock.h"
#include "messages.h"
#include "progress.h"

static atomic_bool interrupted; /* any thread may take the signal */

static void note_interrupt(int number)
{
    (void)number;
    interrupted = true;
}

/* The handler stays in place: `timeout` sends its signal twice, and the result must be written. */
void catch_interrupts(void)
{
    const struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static void record(struct monitor *monitor, const cgsolve_progress *progress)
{
    monitor->tolerance = progress->tolerance;
    monitor->length = progress->first + progress->count;
    if (monitor->length > monitor->capacity) {
        monitor->capacity = 2 * monitor->length;
        const size_t bytes = monitor->capacity * sizeof(double);
        monitor->history =
            require_memory(monitor->run, realloc(monitor->history, bytes), bytes, "the history");
    }
    memcpy(monitor->history + progress->first, progress->residual_norms,
           progress->count * sizeof(double));
}

int watch_solves(void *monitors, const cgsolve_progress *progress)
{
    struct monitor *monitor = (struct monitor *)monitors + progress->vector;
    if (progress->first == 0) {
        monitor->started = seconds_now();
        monitor->length_at_start = progress->count;
    }
    record(monitor, progress);
    show_progress(monitor);
    return interrupted;
}
