/* The solver behind the public handle. */
#pragma once

#include "solver/cg/workspace.h"
#include "solver/matrix/stored.h"

/* All that a change of matrix replaces. */
struct system {
    struct stored_matrix matrix;
    struct setup setup;
    struct plans plans;
    double load_seconds, setup_seconds;
};

struct cgsolve_solver {
    struct queue queue;
    cgsolve_setup_options options;
    struct workspace work;
    struct coordinates coordinates;     /* in the workspace's memory */
    struct system systems[2], *current; /* the next is built before this one is let go */
};
