/* The solver behind the public handle. */
#pragma once

#include "solver/cg/solve.h"
#include "solver/matrix/stored.h"

/* All that a change of matrix replaces. */
struct system {
    struct stored_matrix matrix;
    struct setup setup;
    struct extras extras;
    struct plans plans;
    double load_seconds, setup_seconds;
};

struct cgsolve_solver {
    struct queue queue;
    cgsolve_setup_options options;
    cgsolve_callback inverse;   /* the caller's preconditioner, if there is one */
    struct partition partition; /* on several ranks */
    struct workspace work;
    struct arena hints;
    struct coordinates coordinates;
    struct system systems[2], *current; /* the next is built before this one is let go */
    double pace; /* the slowest that a solve has gone while the preconditioner was fresh */
};

/* The length of the caller's vectors. */
static inline int64_t callers_rows(const cgsolve_solver *solver)
{
    return solver->queue.ranks ? solver->partition.given_rows : solver->current->matrix.n;
}

/* A rank with no rows needs no vectors. The solver's queue has been entered. */
void require_vectors(cgsolve_solver *solver, const void *in, const void *out, const char *names);

/* Between the caller's vectors, in any memory, and ours. */
void copy_in(struct queue *queue, const struct linear_operator *a, double *own,
             const double *callers);
void copy_out(struct queue *queue, const struct linear_operator *a, double *callers,
              const double *own);

/* preconditioning.c. The first sets M up, unless one is kept, and binds it. */
void precondition(cgsolve_solver *solver, struct system *system, const struct preconditioner *kept);
struct replacer replacer_of(cgsolve_solver *solver);

/* solve.c. A task is a solve of the caller's vectors, wherever they lie. Unless it may work on them
 * `in_place`, x is written only by a finish that succeeds. */
struct task {
    struct solve solve;
    double *x;
    double removed; /* from b, by project_rhs */
    double started;
};
cgsolve_solve_options take_solve_options(cgsolve_solver *solver,
                                         const cgsolve_solve_options *given);
struct task open_task(const struct plans *plans, struct replacer replacer, struct job job,
                      bool in_place);
cgsolve_result finish_task(cgsolve_solver *solver, struct task *task);
