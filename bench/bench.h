/* What the parts of the benchmark share. They reach the solver through cgsolve.h alone. */
#pragma once

#include "cgsolve.h"
#include "cgsolve_io.h"
#include "generate/problems.h"
#include "timer.h"

#define DEFAULT_RTOL 1e-8

struct bench {
    cgsolve_device *device;
    void *stream;          /* NULL on the CPU */
    struct vendor *vendor; /* NULL without a rival */
    int repeats;
    int vectors;      /* for run_many, or 0 */
    double copy_rate; /* bytes read and written in a microsecond */
};

/* A problem as a caller would hold it, with its arrays on the device. */
struct system {
    const char *name;
    const struct problem *problem; /* it comes from either this, */
    cgsolve_file_matrix *file;     /* or this */
    cgsolve_device *device;
    cgsolve_matrix matrix;
    double *b, *x;
    double *host_b;
    double *coordinates; /* or NULL */
    int64_t points, dimensions;
};

/* Whether a word of the command line is a file, and not the name of a problem. */
bool names_a_file(const char *word);

struct system system_create(cgsolve_device *device, const struct problem *problem);
struct system system_read(cgsolve_device *device, const char *matrix, const char *rhs);
void system_destroy(struct system *system);
cgsolve_solver *system_solver(const struct system *system, cgsolve_preconditioner preconditioner,
                              cgsolve_precision precision);

/* Fills x with NaN, so that what a run leaves there is its own work. */
void system_spoil(const struct system *system);

/* Solves from x = 0. A limit of -1 is the default one. */
cgsolve_result system_solve(const struct system *system, cgsolve_solver *solver, double rtol,
                            int64_t limit);

/* The median time of that, in microseconds. */
double system_time_solve(const struct bench *bench, const struct system *system,
                         cgsolve_solver *solver, double rtol, int64_t limit,
                         cgsolve_result *result);

/* Of an x on the device, but computed on the host: |b - Ax| / |b|, and b.x. The second grows
 * steadily as CG goes on, so two runs that agree on it have come equally far. */
double system_residual(const struct system *system, const double *x);
double system_progress(const struct system *system, const double *x);

/* With room for the rounding of the residual itself. */
bool meets_tolerance(double residual, double rtol);

/* For runs on a GPU, most of which would otherwise go on faulting that memory in again. */
void keep_freed_host_memory(void);

double host_dot(int64_t n, const double *x, const double *y);

/* ---- Measurements, in microseconds; NaN where there is none, or the result was wrong --------- */

double measure_copy_rate(const struct bench *bench);

struct iteration {
    double time;
    double bytes;    /* moved in one iteration */
    double held;     /* device memory of the solver */
    int64_t count;   /* of iterations in the shorter run */
    double progress; /* and system_progress after it */
    char storage[32];
};

struct iteration measure_iteration(const struct bench *bench, const struct system *system,
                                   cgsolve_precision precision);

/* ---- Parts, which measure and report --------------------------------------------------------- */

/* Zero stands for no target. */
struct targets {
    double speedup;        /* of a plain iteration, over the vendor's best */
    double single_speedup; /* of a float iteration, over a double one */
    double solution_ms;
    double rtol;
};

void run_iteration(const struct bench *bench, const struct system *system,
                   const struct targets *targets);
/* Returns the milliseconds that it reports. */
double run_solution(const struct bench *bench, const struct system *system,
                    const struct targets *targets);
void run_update(const struct bench *bench, const struct system *system);
void run_many(const struct bench *bench, const struct system *system);
void run_files(const struct bench *bench, const char *matrix, const char *rhs,
               const char *coordinates);
void run_size(const struct bench *bench, int power);
void run_blocks(const struct bench *bench, int power);
void run_overhead(const struct bench *bench);
