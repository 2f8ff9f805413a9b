/* CG with one of hypre's preconditioners. Every array that passes is in the device's memory. */
#pragma once

#include "bench.h"

enum { MOST_ITERATIONS = 400 };

struct method {
    const char *name;

    /* The name of each setting, counting from 0, and NULL after the last. */
    const char *(*setting_name)(int setting);
    bool (*allows)(const struct system *system, int setting); /* NULL if it allows all */

    /* Copies the system into hypre's objects, which the others take as `state`. */
    void *(*load)(const struct system *system, int unknowns_a_node);
    void (*unload)(void *state);

    /* One run, in order. Only the middle two are timed. */
    void (*begin)(void *state, int setting, double rtol);
    void (*set_up)(void *state);
    void (*solve)(void *state);
    int (*end)(void *state, double *x); /* returns the iterations */
};

/* Structured multigrid. */
extern const struct method pfmg;
bool pfmg_suits(const struct problem *problem);

/* Algebraic multigrid, for a generated problem or a file of CSR. */
extern const struct method boomeramg;
