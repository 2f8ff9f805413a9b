/* Systems for the tests to solve, and naive arithmetic to hold the answers against. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "support/main.h"

/* Zeroed host memory, and copies in the test device's, which last until the test ends. */
void *scratch(size_t count, size_t size);
void *device_copy(const void *array, size_t bytes);
void *host_copy(const void *array, size_t bytes);
void add_scratch_fixture(TCase *tests);
const void *mark_scratch(void);
void free_scratch_since(const void *mark);

void seed_random(uint64_t seed);
double uniform(void);
int below(int limit);
double *random_vector(int n);

struct pair {
    int i, j; /* i < j */
    double value;
};

struct model {
    int n, count;
    struct pair *pairs;
    double *diagonal, *b;
    double *coordinates; /* or NULL */
    int points, dimensions;
};

/* A model with room for this many pairs, a zero matrix and a random b. */
struct model empty_model(int n, int64_t pairs);
/* Joins two unknowns by a spring. */
void couple(struct model *model, int i, int j, double strength);
void shift(struct model *model, double amount);
void scale_matrix(struct model *model, double factor);
void remove_mean(struct model *model);
/* Makes some points rows of the identity, and fixes the value at their neighbours. */
void cut_out(struct model *model, const bool *solid);

struct lattice {
    int side[3];
    bool periodic[3];
    bool box;      /* 27 points rather than 7 */
    bool constant; /* all couplings are 1 */
    bool closed;   /* no fixed values on the walls, which makes it singular */
};
struct model lattice_model(struct lattice lattice);
/* Every diagonal out to `width` is filled to this share. */
struct model band_model(int n, int width, double share, double dominance);
/* About `each` couplings a row, anywhere, and a last row that is full. */
struct model scattered_model(int n, int each);

/* Bars between the neighbours of a jittered lattice, in the plane if its last side is 1. */
struct model truss_model(const int side[3], bool clamped);
/* Unknown i becomes numbers[i] of n, or is held at zero and taken out if that is -1. */
struct model renumbered(const struct model *model, const int *numbers, int n);
struct model shuffled(const struct model *model);
/* Gives it a new b for which there is a solution, however singular it is. */
void balance(struct model *model);

/* The model in any format, with the types, base and triangle that `form` names. */
cgsolve_matrix describe(const struct model *model, cgsolve_matrix form);
cgsolve_matrix as_csr(const struct model *model);
cgsolve_matrix moved_to_device(cgsolve_matrix matrix);

double *model_times(const struct model *model, const double *x);

/* |b - Ax| / |b|, in long double. `noise` is how far off that itself may be. */
double true_residual(const struct model *model, const double *x, double *noise);
