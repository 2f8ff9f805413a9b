/* Small experiments on how to write these kernels. Each file answers one question. */
#pragma once

#include "bench.h"

enum { LAB_VALUES = 1 << 26 }; /* far more than any cache holds */

struct lab {
    struct bench gpu, cpu;
    const double *host_noise; /* LAB_VALUES random values in [0, 1) */
    void *noise[2];           /* the same on the GPU, in each cgsolve_precision */
    void *scratch;            /* room for as many doubles there */
    double *result;           /* and for one more */
};

/* One way of doing some work on the start of the scratch array, which begins as noise. */
struct variant {
    const char *question, *name;
    cgsolve_precision precision;
    int64_t values; /* of the scratch array that are in use */
    double bytes;   /* that the work needs to move, at the least */
    double gain;    /* what doing it once adds to the sum of those values */
};

/* Times the work, checks its result, and reports. */
void lab_try(const struct lab *lab, const struct variant *variant, void (*work)(void *context),
             void *context);

/* Begins the record of a variant that the caller has timed. */
void lab_report(const struct lab *lab, const struct variant *variant, double microseconds);

/* The sum of `count` values of the noise, from `first` in steps of `stride`. */
double noise_sum(const struct lab *lab, int64_t first, int64_t count, int64_t stride);

void ask_axpy(const struct lab *lab);
void ask_constant(const struct lab *lab);
void ask_loads(const struct lab *lab);
void ask_layout(const struct lab *lab);
void ask_sums(const struct lab *lab);
void ask_fusing(const struct lab *lab);
void ask_allocating(const struct lab *lab);
void ask_crossover(const struct lab *lab);
