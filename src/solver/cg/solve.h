/* One solve, as the host sees it. */
#pragma once

#include "solver/cg/workspace.h"

/* How a solve gets another preconditioner. The set-up and the plans change in place, or, if
 * `replace` returns false, stay as they were. */
enum replacement { AFRESH, WIDER, SUCCESSOR, JACOBI_FOR_GOOD };
struct replacer {
    bool (*replace)(void *owner, enum replacement which);
    void *owner;
    double *pace; /* iterations for each halving of the residual: the most while M was fresh */
};

struct job {
    const double *b;
    double *x;
    cgsolve_solve_options options;
    int64_t vector;   /* its number among several */
    bool interrupted; /* already, so x is only to be checked */
};

struct solve {
    struct queue *queue;
    const struct plans *plans;
    const struct linear_operator *a;
    struct workspace *work;
    struct cg_state *state; /* the host's copy */
    const double *b;
    double *x;
    cgsolve_solve_options options;
    int64_t vector;
    struct replacer replacer;
    const struct configuration *configuration;
    int64_t reported; /* the iterations that the monitor knows of, or -1 */
    bool interrupted, started_over, guess_is_saved;
    int balancings;
    bool tried_replacing, tried_widening, no_successor;
    int64_t stale_iterations; /* those before the last replacement */
    bool jacobi_is_better;    /* it has succeeded where M failed */
    uint32_t warnings;

    struct arena memory;     /* for an observer: */
    double *iterate, *shown; /* on the device, and where the observer wants it */
};

/* A solve in two halves, of which the first ends before the first iteration. b and x are in device
 * memory. The result means nothing if the queue has failed. */
struct solve open_solve(const struct plans *plans, struct replacer replacer, struct job job);
cgsolve_result finish_solve(struct solve *t);

/* Between them: polls the first restart, and says whether it goes on. */
bool is_iterating(struct solve *t);

/* The rest is shared by the files that make up a solve. */

/* configuration.c */
void configure(struct solve *t, const struct configuration *configuration);
bool has_fallback(const struct solve *t);
bool is_kept(const struct solve *t);   /* M was made for an earlier matrix, and may be made again */
bool may_widen(const struct solve *t); /* M is narrow, and has not been tried wide */
void note_pace(const struct solve *t);

/* running.c. Those with a result end in a check, and return false if the solve cannot go on. */
void open_first_restart(struct solve *t, const struct configuration *configuration,
                        int64_t iterations);
bool run_first_restart(struct solve *t);
bool restart_towards(struct solve *t, double goal);
bool go_on_towards(struct solve *t, double goal); /* the same, keeping the direction if it can */
bool check_moved_x(struct solve *t);
void return_to_best(struct solve *t); /* puts the best x's residual at hand */

/* doubts.c. For an x that has converged, and still has afterwards. */
void dispel_doubts(struct solve *t);

/* progress.c. The first hands the new part of the log to the estimates and the monitor. */
void report_progress(struct solve *t);
double callers_norm(const struct cg_state *s); /* of the best x's residual */

/* observing.c. The first is not for mixed precision, where any batch may be of one iteration. */
void run_one_iteration(const struct solve *t);
void show_iterate(struct solve *t);

/* levels.c. These move x along the null space, and leave it to be checked. */
void centre_levels(struct solve *t);
void balance_levels(struct solve *t, bool first);
