#include "progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "clock.h"
#include "ranks.h"

static const double REFRESH_SECONDS = 0.2;

static double last_refresh;
static bool line_is_shown;

/* Carries on the fall of log |r| over the later half of the history, if it fell. */
static double iterations_left(const struct monitor *monitor)
{
    const int64_t now = monitor->length - 1, half = now / 2;
    const double fallen = log(monitor->history[half] / monitor->history[now]);
    const double to_fall = fmax(0, log(monitor->history[now] / monitor->tolerance));
    const double left = fallen > 0 ? (double)(now - half) * to_fall / fallen : INFINITY;
    const int64_t limit = monitor->run->options.solve.max_iterations;
    return limit >= 0 ? fmin(left, (double)(limit - now)) : left;
}

static void word_time_left(char *words, size_t room, double seconds)
{
    if (seconds < 120)
        snprintf(words, room, "%.0f s left", ceil(seconds));
    else if (seconds < 7200)
        snprintf(words, room, "%.0f min left", seconds / 60);
    else if (seconds < 360000)
        snprintf(words, room, "%.0f h left", seconds / 3600);
    else
        snprintf(words, room, "time left unknown");
}

/* Covers the last line. One that wrapped could not be drawn over, so it is cut to fit. */
static void draw(const char *line)
{
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    const int room = (window.ws_col > 0 ? window.ws_col : 80) - 1;
    fprintf(stderr, "\r%-*.*s\r", room, room, line);
    line_is_shown = line[0] != '\0';
}

void show_progress(const struct monitor *monitor)
{
    const double now = seconds_now();
    if (last_refresh == 0)
        last_refresh = now; /* a quick solve shows no line */
    if (now - last_refresh < REFRESH_SECONDS || monitor->length == monitor->length_at_start)
        return;
    last_refresh = now;
    if (monitor->run->options.quiet || !is_leader() || !isatty(STDERR_FILENO))
        return;

    const int64_t iteration = monitor->length - 1, vectors = monitor->run->rhs->count;
    const double rate =
        (double)(monitor->length - monitor->length_at_start) / (now - monitor->started);
    char which[48] = "", time_left[32], line[192];
    if (vectors > 1)
        snprintf(which, sizeof which, "%" PRId64 "/%" PRId64 " ", monitor->vector + 1, vectors);
    word_time_left(time_left, sizeof time_left, iterations_left(monitor) / rate);
    snprintf(line, sizeof line, "%siteration %" PRId64 ", residual %.1e -> %.1e, %.*f/s, %s", which,
             iteration, monitor->history[iteration], monitor->tolerance, rate < 10, rate,
             time_left);
    draw(line);
}

void clear_progress(void)
{
    if (line_is_shown)
        draw("");
}
