/* The search for the setting at which hypre is fastest. */
#pragma once

#include "method.h"

#define ALL_SETTINGS "all"

struct contest {
    const char *name; /* of the problem, or of its file without the folder and the ending */
    double size;      /* NaN for a file */
    const struct system *system;
    int unknowns_a_node;
    double rtol;
    const struct method *method;
    const char *only; /* the settings to try, with commas between, or ALL_SETTINGS */
};

struct outcome {
    const char *setting;
    double setup_ms, solve_ms; /* infinite if the true residual missed the tolerance */
    double residual;
    int iterations;
};

static inline double total_ms(const struct outcome *outcome)
{
    return outcome->setup_ms + outcome->solve_ms;
}

/* Quits unless each name in the list is a setting of the method. */
void require_settings(const struct method *method, const char *list);

/* Reports a record for each setting that it tries. */
struct outcome find_best(const struct contest *contest, int repeats);
