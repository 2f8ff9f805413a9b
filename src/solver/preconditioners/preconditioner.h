/* A preconditioner M is a set-up, and steps that CG puts into its plan without knowing them. */
#pragma once

#include "kernels/cg/lines.h"
#include "kernels/cg/state.h"
#include "solver/matrix/operator.h"

/* What depends on the matrix. Solving does not change it. */
struct preconditioner {
    const struct preconditioner_type *type;
    struct arena memory, lasting; /* the second holds what a refresh goes on using */
    void *own;
    int exponent;          /* M stands for 2^-exponent A, which is all one to CG */
    bool may_decline;      /* auto is asking, and has others to try if this one would be slow */
    bool succeeds;         /* one that has failed, so what that one assumed is in doubt */
    bool stays_wide;       /* narrow storage has failed on this matrix */
    bool narrow;           /* it is stored in fewer bits than it could be set up with */
    bool dispensable;      /* Jacobi takes its place if there is no room for it */
    bool found_indefinite; /* by a factorisation that was tried */
    uint32_t warnings;
    char detail[128];

    /* If it has this, CG runs in mixed precision, on vectors with these lines. */
    const struct split_cycle *split;
    struct lines lines;
};

/* On several ranks a cycle's grid is cut otherwise than CG's rows. A vector that crosses between
 * them, in double or in float, has a place on each side. */
struct crossing {
    double *on_grid, *on_rows;
    float *narrow_on_grid, *narrow_on_rows;
    struct shape own; /* the rank's rows on the grid */
    const struct route *to_rows;
};

/* M as one solve applies it. */
struct preconditioning {
    const struct preconditioner_type *type;
    const struct linear_operator *a;
    const void *own; /* the set-up's */
    double *z;       /* one vector's worth of memory, lent by CG */
    const struct split_cycle *split;
    struct lines lines;
    struct cg_state *state;
    const double *q; /* CG's last product, for one that varies */

    /* For take_vectors to set. If there is an `input`, M reads r there, and CG must copy it. */
    struct array input;
    void *vectors;
    /* On several ranks, a split cycle also gives room for CG's MIXED_VECTORS, on its grid. */
    float *mixed_vectors;
    struct crossing crossing;
};

enum { MIXED_VECTORS = 4 + LARGEST_RING };

/* What one iteration in mixed precision works on. */
struct turn {
    const float *alpha, *beta;
    const float *old_r, *old_p;
    float *r, *q, *p;
    float *x; /* the cycle's own, from its way down to its way up */
};

/* A cycle that makes CG's own passes together with those on its finest level. */
struct split_cycle {
    /* r = old_r - alpha q, if there is an old_r. The totals are r.r and a part of r.z. */
    void (*add_descent)(struct plan *plan, const struct preconditioning *m, struct turn turn);
    /* The total is the rest of r.z. */
    void (*add_coarse_levels)(struct plan *plan, const struct preconditioning *m);
    /* p = z + beta old_p, and q = A p. The total is p.q. */
    void (*add_ascent)(struct plan *plan, const struct preconditioning *m, struct turn turn);
    /* On several ranks: from r on CG's rows to the first r on the grid. */
    void (*add_entry)(struct plan *plan, const struct preconditioning *m, const float *r,
                      float *to);
};

struct preconditioner_type {
    int32_t kind; /* a cgsolve_preconditioner */
    const char *name;
    /* The first two are positive by construction, and CG can fuse them with its own passes. */
    enum { IDENTITY, DIAGONAL, GENERAL_INVERSE } structure;
    /* It ends in a few costly iterations, so a residual that stands still means trouble. */
    bool strong;
    const char *advice; /* ends the message for a matrix that does not suit */

    /* Optional. Returns false, with the reason in m->detail, if the matrix does not suit. */
    bool (*set_up)(struct preconditioner *m, const struct linear_operator *a);
    /* Optional. Takes what a solve needs beyond m->z, for an r of this type or of doubles. */
    void (*take_vectors)(struct preconditioning *m, struct arena *arena, enum scalar type);
    /* Adds steps that form z = M^-1 r, of which the last has r.z as its total, and returns z. */
    struct array (*add_apply)(struct plan *plan, const struct preconditioning *m, struct array r);
    /* Optional. Sets up for new values more cheaply, with the help of the set-up `old`. */
    void (*refresh)(struct preconditioner *m, const struct linear_operator *a, const void *old);
    /* Though strong, it serves matrices such as slender solids, whose residual rises at first. */
    bool starts_slowly;
    /* The iterations for each halving of the residual that are usual when it is fresh. */
    double pace;
    /* Restarts in float would take longer than what it does by default. */
    bool ignores_single;
    /* It may be another map at each call. Its last step then has q.z as a second total. */
    bool varies;
};

extern const struct preconditioner_type no_preconditioner, jacobi_preconditioner,
    multigrid_preconditioner, cholesky_preconditioner, gathered_cholesky, amg_preconditioner,
    callers_preconditioner;

/* Checks the coordinates in the options, if there are any, and copies them. */
struct coordinates take_coordinates(struct arena *memory, const cgsolve_setup_options *options,
                                    int64_t n);

/* Whether all rows can have 32-bit numbers. If not, m->detail says so. */
bool has_narrow_rows(struct preconditioner *m, const struct linear_operator *a);

/* Free m even after a failure. */
void set_up_preconditioner(struct queue *queue, cgsolve_preconditioner kind,
                           const struct linear_operator *a, struct preconditioner *m);

/* The same kind as a narrow one that has failed. Returns false if it does not suit. */
bool set_up_wider(struct queue *queue, const struct preconditioner_type *failed,
                  const struct linear_operator *a, struct preconditioner *m);

/* The next of auto's choices that suits, short of Jacobi. Returns false if there is none. */
bool has_successor(const struct preconditioner_type *type);
bool set_up_successor(struct queue *queue, const struct preconditioner_type *failed,
                      const struct linear_operator *a, struct preconditioner *m);

static inline void free_preconditioner(struct preconditioner *m)
{
    arena_free(&m->memory);
    arena_free(&m->lasting);
}
