/* The solver behind the public handle. */
#pragma once

#include "solver/cg/solve.h"
#include "solver/matrix/stored.h"

/* All that a change of matrix replaces. */
struct system {
    struct stored_matrix matrix;
    struct setup setup;
    struct extras extras;
    struct plans plans;
    double load_seconds, setup_seconds;
};

struct cgsolve_solver {
    struct queue queue;
    cgsolve_setup_options options;
    struct workspace work;
    struct coordinates coordinates;     /* in the workspace's memory */
    struct system systems[2], *current; /* the next is built before this one is let go */
    double pace; /* the slowest that a solve has gone while the preconditioner was fresh */
};

/* preconditioning.c. The first sets M up, unless one is kept, and binds it. */
void precondition(cgsolve_solver *solver, struct system *system, const struct preconditioner *kept);
struct replacer replacer_of(cgsolve_solver *solver);
