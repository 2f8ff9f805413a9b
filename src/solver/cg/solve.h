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

/* b and x are in device memory. The result means nothing if the queue has failed. */
cgsolve_result solve_system(const struct plans *plans, struct replacer replacer, const double *b,
                            double *x, const cgsolve_solve_options *options);

/* The rest is shared by the files that make up solve_system. */
struct solve {
    struct queue *queue;
    const struct plans *plans;
    const struct linear_operator *a;
    struct workspace *work;
    struct cg_state *state; /* the host's copy */
    const double *b;
    double *x;
    cgsolve_solve_options options;
    struct replacer replacer;
    const struct configuration *configuration;
    int64_t reported; /* the iterations that the monitor knows of, or -1 */
    bool interrupted, started_over, guess_is_saved;
    int balancings;
    bool tried_replacing, tried_widening, no_successor;
    int64_t stale_iterations; /* those before the last replacement */
    bool jacobi_is_better;    /* it has succeeded where M failed */
    uint32_t warnings;
};

/* configuration.c */
void configure(struct solve *t, const struct configuration *configuration);
bool has_fallback(const struct solve *t);
bool is_kept(const struct solve *t);   /* M was made for an earlier matrix, and may be made again */
bool may_widen(const struct solve *t); /* M is narrow, and has not been tried wide */
void note_pace(const struct solve *t);

/* running.c. Those with a result end in a check, and return false if the solve cannot go on. */
bool run_first_restart(struct solve *t, const struct configuration *configuration,
                       int64_t iterations);
bool restart_towards(struct solve *t, double goal);
bool go_on_towards(struct solve *t, double goal); /* the same, keeping the direction if it can */
bool check_moved_x(struct solve *t);
void return_to_best(struct solve *t); /* puts the best x's residual at hand */

/* doubts.c. For an x that has converged, and still has afterwards. */
void dispel_doubts(struct solve *t);

/* progress.c. The first hands the new part of the log to the estimates and the monitor. */
void report_progress(struct solve *t);
double callers_norm(const struct cg_state *s); /* of the best x's residual */

/* levels.c. These move x along the null space, and leave it to be checked. */
void centre_levels(struct solve *t);
void balance_levels(struct solve *t, bool first);
