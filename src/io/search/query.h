/* What the caller is looking for, and how well an object fits that. */
#pragma once

#include "io/object.h"

struct query {
    int64_t n;                /* the length of the vectors, or 0 for a matrix */
    const char *noun;         /* "matrix", "right-hand side" */
    const char *const *names; /* those that win, best first */
    /* The path of the matrix, if it is in this file. It is no candidate itself, and of two objects
     * with a winning name, the one nearer to it wins. */
    const char *matrix;
    bool of_points; /* the vectors are the axes of up to n points */
    struct share share;
};

#define HOW_TO_SAVE_A_MATRIX \
    "save CSR as data, indices and indptr, diagonals as data and offsets, or a LAPACK band as ab"

/* From worst to best. */
enum fit { UNRELATED, WRONG_SIZE, FLAWED, UNLIKELY, FITS };

enum fit fit_of(const struct query *query, const struct object *object);

/* How many points a dense array of two or three axes has, or 0 for any other object. */
int64_t count_points(const struct object *object);

/* n, or for coordinates the count of points. */
int64_t length_of_vectors(const struct query *query, const struct object *object);

/* Refuses an object that cannot be what the query asks for, as far as its size is known. */
bool check_fit(struct task *task, const struct query *query, const struct object *object);

/* How a dense array can hold vectors of length n: one after another, along its last axis, both
 * (it is ambiguous), or neither. */
bool holds_consecutive(const struct object *object, int64_t n);
bool holds_interleaved(const struct object *object, int64_t n);

/* Which of the two it is taken for. If it may be either, its order decides. */
bool is_interleaved(const struct object *object, int64_t n);
