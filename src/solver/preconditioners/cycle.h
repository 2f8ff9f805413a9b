/* The multigrid cycle, over levels of any kind. */
#pragma once

#include "kernels/runtime/plan.h"

/* A level's part of one solve: it improves x towards A^-1 b. */
struct level_vectors {
    float *b, *x, *spare;
    float *second_spare; /* if it is visited twice */
};

/* Each adds steps for the level `own`. For the cycle to be symmetric, postsmoothing must be the
 * adjoint of presmoothing, and prolongation the transpose of restriction. */
struct level_type {
    /* With `from_zero`, x is taken to be zero, and is not read. */
    void (*presmooth)(struct plan *plan, const void *own, struct level_vectors v, bool from_zero);
    void (*restrict_residual)(struct plan *plan, const void *own, struct level_vectors v,
                              float *coarse_b);
    void (*prolong)(struct plan *plan, const void *own, struct level_vectors v,
                    const float *coarse_x);
    /* On the finest level, the last step may have dot(b, x), CG's r.z, as its total. A level that
     * its presmoother solves exactly needs none of these three. */
    void (*postsmooth)(struct plan *plan, const void *own, struct level_vectors v, bool finest);
};

struct level {
    const struct level_type *type;
    const void *own;
    int n;
    int visits; /* for each of its parent's: 1 in a V-cycle, and 2 in a W-cycle */
};

/* Enough for levels that halve, from fewer than 2^31 points. */
enum { MOST_LEVELS = 36 };

/* From the finest level to the coarsest, which gets presmoothing alone. That must be symmetric. */
struct hierarchy {
    struct level levels[MOST_LEVELS];
    int count;
};

/* For each level from `first` on. */
struct level_vectors *take_level_vectors(struct arena *arena, const struct hierarchy *h, int first);

/* For a finest level, whose b and x share `lent`. That has room for n doubles. */
struct level_vectors lent_level_vectors(struct arena *arena, int n, double *lent);

/* x ~ A^-1 b on level k, by all its visits. On the finest level, that is M^-1 b. */
void add_correction(struct plan *plan, const struct hierarchy *h, const struct level_vectors *v,
                    int k);
