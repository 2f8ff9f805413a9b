/* The median time of some work, after one run to warm up: by CUDA events on a GPU's stream, and
 * by the monotonic clock where the stream is NULL.
 *
 *     struct timer timer = timer_on(stream, 5);
 *     while (timer_wants_more(&timer)) {
 *         restore the inputs;
 *         timer_start(&timer);
 *         work;
 *         timer_stop(&timer);
 *     } */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MAX_REPEATS = 101 };

struct timer {
    void *stream;
    int repeats, runs;
    void *start_event, *stop_event;
    double started;
    double microseconds[1 + MAX_REPEATS];
};

struct timer timer_on(void *stream, int repeats);
bool timer_wants_more(const struct timer *timer);
void timer_start(struct timer *timer);
void timer_stop(struct timer *timer);

/* In microseconds. */
double timer_median(struct timer *timer);

/* The time of each further step of a longer run, or NaN if noise made that run the faster. */
double time_per_step(double short_run, double long_run, int64_t further_steps);
