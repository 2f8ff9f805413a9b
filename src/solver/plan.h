/* A list of steps that grows. */
#ifndef SOLVER_PLAN_H
#define SOLVER_PLAN_H

#include "solver/arena.h"

struct plan {
    struct arena *memory;
    struct step *steps;
    int count, capacity;
};

static inline void append(struct plan *plan, struct step step)
{
    if (plan->count == plan->capacity) {
        const int capacity = plan->capacity > 0 ? 4 * plan->capacity : 8;
        struct step *steps = take_host(plan->memory, capacity, sizeof step);
        if (!steps)
            return;
        for (int k = 0; k < plan->count; k++)
            steps[k] = plan->steps[k];
        plan->steps = steps;
        plan->capacity = capacity;
    }
    plan->steps[plan->count++] = step;
}

#endif
