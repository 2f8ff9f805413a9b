/* The connected parts of a matrix, and what follows from them. */
#pragma once

#include "solver/matrix/operator.h"

struct found_parts {
    double rows;           /* in all of them */
    double greatest_weak;  /* of their couplings that were left out */
    double greatest_share; /* of a row's sum to its diagonal entry */
};

/* parts.c. `how` gives the matrix, `firm`, `grounds`, and `parents` if those are planted already.
 */
struct parts find_parts(struct arena *memory, struct labelling how, struct found_parts *found);
void count_rows(struct arena *memory, const struct matrix *a, double in_all, struct parts *parts);

/* Room for one mean on each part. The steps leave those of `values`, and their norms. */
struct summing prepare_means(struct arena *memory, int n, struct parts parts);
void add_means(struct plan *plan, struct summing in, double *values, enum on_literal on_literal);
void add_subtraction(struct plan *plan, struct summing in, double *values);

/* These run at once, and keep their results in `memory`. A literal part gets 0. */
struct summing means_of(struct arena *memory, int n, struct parts parts, double *values);
struct summing measure_parts(struct arena *memory, struct measuring in);

/* null_space.c. Sets known->null_space, and lowers known->bottleneck.
 * Firm couplings lead from every row to one whose sum is at least this share of its diagonal. */
void find_null_space(struct arena *memory, const struct matrix *a, int *planted, double least_share,
                     struct properties *known);

/* Puts the mended diagonal in the place of A's own, if there is one; or puts A's own back. */
void swap_diagonals(struct queue *queue, const struct linear_operator *a);

/* Writes b without its part in the null space, and returns the norm of that part. */
double project(struct queue *queue, const struct linear_operator *a, const double *b,
               double *projected);

/* weak_links.c. The greatest error that r shows in the level of some set of rows that hangs on by
 * couplings up to `weak`. The search ends at the first above `allowed`. */
double level_error(struct queue *queue, const struct linear_operator *a, double *r, double weak,
                   double allowed);
