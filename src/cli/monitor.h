/* Watches one solve: keeps its history, shows progress, and stops it on a signal. */
#pragma once

#include "run.h"

struct monitor {
    const struct run *run;
    int64_t vector;
    double *history; /* from malloc */
    int64_t length, capacity;
    size_t bytes_refused; /* if the history could not grow, which stops the solve */
    double tolerance;
    double started;          /* the time of its first report, */
    int64_t length_at_start; /* and its length after that */
};

/* Until this call, SIGINT, SIGTERM and SIGUSR1 end the program as usual, and nothing has been
 * written. */
void catch_interrupts(void);

/* A cgsolve_monitor, whose context is a struct monitor for each right-hand side. */
int watch_solves(void *monitors, const cgsolve_progress *progress);
