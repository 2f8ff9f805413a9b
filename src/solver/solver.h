/* The solver behind the public handle. */
#ifndef SOLVER_SOLVER_H
#define SOLVER_SOLVER_H

#include "solver/estimates.h"
#include "solver/preconditioner.h"

/* What the host reads after each batch of iterations. */
struct board {
    struct cg_state state;
    struct log_entry log[LOG_LENGTH];
};

/* Device memory. The vectors have room for doubles, and a float iteration uses the first half. */
struct workspace {
    double *r, *z, *p[2], *q, *correction;
    double *b, *x; /* for the caller's, when those cannot be used where they are */
    struct board *board;
};

/* One way to iterate. */
struct method {
    cgsolve_preconditioner preconditioner;
    bool single;
    struct matrix a;
    bool fused;              /* turning and multiplying are one pass */
    bool stores_q;           /* or else descending forms it again */
    bool in_pairs;           /* x takes its steps two at a time */
    struct loop openings[2]; /* of a solve and its first round, without and with a guess */
    struct loop return_to_best, new_round, iterations;
    int64_t iteration_bytes;
};

/* All that depends on the values of the matrix. */
struct setup {
    struct stored a;
    struct preconditioner m;
    /* The method that was asked for, and then those to go on with if it fails. */
    struct method methods[3];
    int method_count;
    struct arena plans;
};

struct cgsolve_solver {
    struct queue queue;
    cgsolve_setup_options options;
    struct setup setup;
    struct arena memory;
    struct workspace work;
    struct board board; /* the host's copy */
    struct coefficients coefficients;
    double load_seconds, setup_seconds;
};

/* The steps of CG (cg.c and rounds.c). */
void plan_method(struct setup *setup, const struct workspace *work, struct method *method);
void queue_check(cgsolve_solver *solver, const struct method *method, double *x);

double seconds_now(void);

#endif
