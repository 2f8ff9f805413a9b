/* Timing a building block, whoever's it is. */
#pragma once

#include "bench.h"

enum block { SPMV, AXPY, DOT, SUM, BLOCKS };

#define AXPY_ALPHA 0.5

/* Arrays on the device. x is positive, and y is a copy of it before every run. */
struct operands {
    cgsolve_precision precision;
    int64_t n;
    void *x, *y;
    void *result;
    double x_sum, xx, xax; /* from the host, for checking */
};

struct contestant {
    const char *name;
    /* Queues one operation. */
    void (*run)(const void *context, enum block block, const struct operands *in);
    const void *context;
    cgsolve_precision result_type;
};

/* Microseconds for each of many calls in a row. */
double time_block(const struct bench *bench, const struct contestant *contestant, enum block block,
                  const struct operands *in);
