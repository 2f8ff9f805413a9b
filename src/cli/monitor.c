#include "monitor.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "clock.h"
#include "messages.h"

static const double REFRESH_SECONDS = 0.2;

static atomic_bool interrupted; /* any thread may take the signal */
static double last_refresh;
static bool line_is_shown;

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

bool was_interrupted(void)
{
    return interrupted;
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

/* Carries on the fall of log |r| over the later half of the history. Infinite if it did not fall.
 */
static double iterations_left(const struct monitor *monitor)
{
    const int64_t now = monitor->length - 1, half = now / 2;
    const double fallen = log(monitor->history[half] / monitor->history[now]);
    const double to_fall = fmax(0, log(monitor->history[now] / monitor->tolerance));
    const double left = fallen > 0 ? (double)(now - half) * to_fall / fallen : INFINITY;
    const int64_t limit = monitor->run->options.solve.max_iterations;
    return limit >= 0 ? fmin(left, (double)(limit - now)) : left;
}

static void print_time_left(double seconds)
{
    if (seconds < 120)
        fprintf(stderr, "%.0f s left", ceil(seconds));
    else if (seconds < 7200)
        fprintf(stderr, "%.0f min left", seconds / 60);
    else if (seconds < 360000)
        fprintf(stderr, "%.0f h left", seconds / 3600);
    else
        fputs("time left unknown", stderr);
}

static void show_progress(const struct monitor *monitor)
{
    const double now = seconds_now();
    if (last_refresh == 0)
        last_refresh = now; /* a quick solve shows no line */
    if (now - last_refresh < REFRESH_SECONDS)
        return;
    last_refresh = now;
    if (monitor->run->options.quiet || !isatty(STDERR_FILENO))
        return;

    const int64_t iteration = monitor->length - 1, vectors = monitor->run->rhs->count;
    const double rate = (double)iteration / (now - monitor->started);
    fputc('\r', stderr);
    if (vectors > 1)
        fprintf(stderr, "%" PRId64 "/%" PRId64 " ", monitor->vector + 1, vectors);
    fprintf(stderr, "iteration %" PRId64 ", residual %.1e -> %.1e, %.0f/s, ", iteration,
            monitor->history[iteration], monitor->tolerance, rate);
    print_time_left(iterations_left(monitor) / rate);
    fputs("\033[K", stderr);
    line_is_shown = true;
}

void clear_progress(void)
{
    if (line_is_shown)
        fputs("\r\033[K", stderr);
    line_is_shown = false;
}

int watch_solve(void *context, const cgsolve_progress *progress)
{
    record(context, progress);
    show_progress(context);
    return was_interrupted();
}
