/* Solving a model, with the checks that hold for every solve. */
#pragma once

#include "systems.h"

/* Zeros are the library's defaults, on the test device. */
struct request {
    cgsolve_preconditioner preconditioner;
    cgsolve_precision precision;
    double rtol;
    int64_t max_iterations;
    const double *guess;
    cgsolve_device *device;
    const cgsolve_matrix *matrix; /* the model as CSR if NULL */
    const cgsolve_callback *inverse;
};

struct outcome {
    cgsolve_result result;
    cgsolve_estimates estimates;
    double *x, *history;
    char storage[32], detail[128];
};

cgsolve_solver *solver_for(const struct model *model, struct request request);
/* Fails the test unless x is finite, and the residual and verdict reported are true of it. */
struct outcome solve_with(cgsolve_solver *solver, const struct model *model,
                          struct request request);
struct outcome solve(const struct model *model, struct request request);
/* With these variants and no others, and saying which ran; and with none, on one CPU thread. */
struct outcome solve_using(unsigned forced, const struct model *model, struct request request,
                           unsigned *used);
struct outcome solve_plainly(const struct model *model, struct request request);

void assert_converges(const struct outcome *outcome, int64_t most_iterations);
void assert_same_values(const double *a, const double *b, int count); /* bit for bit */
void assert_same_bits(const struct model *model, const struct outcome *a, const struct outcome *b);

double *preconditioned(cgsolve_solver *solver, const double *r, int n);
/* Of the preconditioner, on two vectors. Each is the model's b once `prepare` has changed it. */
void assert_symmetric_and_positive(struct model *model, cgsolve_preconditioner kind,
                                   void (*prepare)(struct model *model));

/* For pthread_create: makes solvers one after another, and solves with each. It asserts nothing, as
 * Check is not for threads. */
struct thread_job {
    cgsolve_matrix matrix;
    cgsolve_setup_options options;
    const double *b;
    double *x;
    int solvers, solves;
    cgsolve_status status;
};
void *run_thread_job(void *context);
