/* A plan is a list of steps. The solver writes the method as plans, and a back end runs them as
 * loops, as a graph, or as one kernel. */
#pragma once

#include "kernels/runtime/arena.h"

struct plan {
    struct arena *memory;
    const int *skip; /* what the steps that are added from now on will watch */
    struct step *steps;
    int count, capacity;
    int repeats;      /* of all the steps, in one run; preparing may lower it */
    bool calls_back;  /* some step is a CALL */
    bool meets_ranks; /* and some communicates */
    void *prepared;   /* the back end's own, or NULL */
};

/* Keeps a copy of the step's inputs. */
void plan_add(struct plan *plan, struct step step);

/* Hands the totals of the last step to a scalar update. */
void plan_then(struct plan *plan, struct scalar_update update);

/* Has the last step watch this flag. */
void plan_skip_last(struct plan *plan, const int *skip);

/* Preparing is optional, and makes a finished plan faster where the back end can. */
void plan_prepare(struct plan *plan);
void plan_run(const struct plan *plan);
