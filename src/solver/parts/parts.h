/* The connected parts of a matrix, and what follows from them. */
#pragma once

#include "solver/matrix/stored.h"

struct found_parts {
    double rows;           /* in all of them */
    double greatest_weak;  /* of their couplings that were left out */
    double greatest_share; /* of a row's sum to its diagonal entry */
};

/* parts.c. `how` gives `firm`, `grounds`, and `parents` if those are planted already. */
struct parts find_parts(struct arena *memory, const struct stored_matrix *a, struct labelling how,
                        struct found_parts *found);
void count_rows(struct arena *memory, const struct stored_matrix *a, double in_all,
                struct parts *parts);

/* across_ranks.c. Turns labels that are first rows in the window into the numbers of all ranks'
 * parts. Gives the totals of FIND_ROOTS. */
struct totals join_across_ranks(struct queue *queue, const struct window *window, int *labels);

/* Room for one mean on each part. The steps leave those of `values`, and their norms. */
struct summing prepare_means(struct arena *memory, const struct stored_matrix *a,
                             struct parts parts);
void add_means(struct plan *plan, struct summing in, double *values, enum on_literal on_literal);
void add_subtraction(struct plan *plan, struct summing in, double *values);

/* These run at once, and keep their results in `memory`. A literal part gets 0. */
struct summing means_of(struct arena *memory, const struct stored_matrix *a, struct parts parts,
                        double *values);
struct summing measure_parts(struct arena *memory, const struct stored_matrix *a,
                             struct measuring in);

/* null_space.c. Sets a->known.null_space, and lowers a->known.bottleneck.
 * Firm couplings lead from every row to one whose sum is at least this share of its diagonal. */
void find_null_space(struct stored_matrix *a, int *planted, double least_share);

/* Puts the mended diagonal in the place of A's own, if there is one; or puts A's own back. */
void swap_diagonals(struct queue *queue, const struct linear_operator *a);

/* Writes b without its part in the null space, and returns the norm of that part. */
double project(struct queue *queue, const struct linear_operator *a, const double *b,
               double *projected);

/* weak_links.c. The greatest error that r shows in the level of some set of rows that hangs on by
 * couplings up to `weak`. The search ends at the first above `allowed`. */
double level_error(struct queue *queue, const struct linear_operator *a, double *r, double weak,
                   double allowed);
