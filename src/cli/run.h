/* One run of the command. main.c takes it through the stages below, in their order. */
#pragma once

#include <pthread.h>

#include "cgsolve_io.h"
#include "options.h"

enum exit_code {
    EXIT_OK = 0,
    EXIT_NOT_CONVERGED = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_SYSTEM_FAILED = 3,
    EXIT_FAR_FROM_REFERENCE = 4
};

enum { MAX_WARNINGS = 16 };

/* A device that is being opened on a thread of its own. */
struct opening {
    pthread_t thread;
    bool on_thread;
    cgsolve_status status;
    cgsolve_error error;
};

/* One entry for each right-hand side. */
struct outcomes {
    double **history;
    const char **status;
    int64_t *iterations;
    double *relative_residual;
    double *imbalance;
    double *relative_imbalance; /* over |b| as it was read */
    double *tolerance;
};

struct matrix {
    const char *name, *layout;
    cgsolve_matrix own; /* this rank's rows */
};

/* This rank has `rows` of the n values of each, from `first` on. */
struct vectors {
    const char *name;
    int64_t n, count, first, rows;
    const double *values;
    const cgsolve_file_vectors *file; /* on rank 0, for their shape */
};

struct run {
    struct options options;
    double started;

    struct matrix matrix;
    const struct vectors *rhs, *guess, *reference, *coordinates;

    struct opening opening;
    cgsolve_device *device;
    cgsolve_device_info device_info;
    cgsolve_solver *solver;
    cgsolve_solver_info solver_info; /* as of the last solve, which may change the preconditioner */
    cgsolve_preconditioner first_preconditioner;

    void *reserve;            /* memory that is kept from the solver, for writing the result */
    double *x;                /* this rank's rows */
    const double **x_of_rank; /* where each rank has its own */
    struct outcomes each;
    cgsolve_result worst; /* each member is the worst over the right-hand sides */
    int64_t worst_vector; /* the first that ended for worst.reason */
    double worst_relative_imbalance;
    double reference_error;
    cgsolve_solution solution; /* what the result file and the reports say */

    cgsolve_error warnings[MAX_WARNINGS];
    int warning_count;
};

/* How vectors travel between several ranks. */
static inline const char *transport_of(const struct run *run)
{
    return run->device_info.gpu_to_gpu ? "NCCL" : "MPI";
}

/* Every rank goes through them. A stage that fails explains why and ends the program: see
 * messages.h. */
void check_outputs(struct run *run);
void start_opening_device(struct run *run);
void read_inputs(struct run *run);
void set_up_solver(struct run *run);
void solve_all(struct run *run);
void release_solver(struct run *run);
void write_outputs(struct run *run);
void print_report(const struct run *run);
