/* The benchmark problems. Each is a rule that gives any one row of its matrix. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define BANDED_PROBLEM_NAMES                                                                    \
    "poisson2d, varied2d, jumps2d, poisson3d, varied3d, jumps3d, aniso3d, twophase3d, box27,\n" \
    "band1, band32"
#define PROBLEM_NAMES BANDED_PROBLEM_NAMES ", shuffled3d"

enum { MAX_TERMS = 65 };

struct term {
    int64_t column;
    double value;
};

struct problem {
    const char *name;
    int64_t size; /* the side of the grid, or n for a band */
    int64_t n;
    int terms;     /* in every row */
    bool banded;   /* term k of every row lies on the same diagonal */
    bool periodic; /* along some axis */
    bool singular;

    const struct recipe *recipe;
    int64_t sides[3];    /* the fastest axis first */
    int32_t *original;   /* of a shuffled problem: the row that each row was */
    int32_t *renumbered; /* and the inverse */
};

/* Quits if the name is unknown, or the size is not a number within the limits. */
struct problem problem_named(const char *name, const char *size);

/* varied3d on a box of exactly 2^power cells. */
struct problem problem_of_power(int power);

void problem_free(struct problem *problem);

/* Row i. Terms outside the matrix are zero, and the others come in ascending column order. */
void problem_row(const struct problem *problem, int64_t i, struct term row[MAX_TERMS]);

/* New arrays: the right-hand side, and Ax. */
double *problem_rhs(const struct problem *problem);
double *problem_times(const struct problem *problem, const double *x);
