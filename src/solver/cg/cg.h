/* Conjugate gradients, as steps. Start at iteration.c, which has the method itself. */
#pragma once

#include "kernels/cg/kernels.h"
#include "solver/preconditioners/preconditioner.h"

/* What the steps are planned from. The x of a restart is its correction. */
struct cg {
    const struct linear_operator *a;
    struct preconditioning m;
    struct cg_state *state;
    struct cg_vectors v;
    struct summing means; /* on the parts of the null space */
    double *known_x;      /* what the known rows give, where they have a border */
    double *own_x;        /* where a solve on several ranks keeps the caller's x */
    enum { PLAIN, THREE_PASSES, TWO_PASSES, MIXED } passes;
    bool recomputes_q;
};

/* One way to iterate, with the plans of all that a solve does in that way. */
struct configuration {
    struct cg cg;
    int64_t iteration_bytes; /* what CG's own passes move */
    struct plan openings[2]; /* of a solve and its first restart, without and with a guess */
    struct plan iterations, check, return_to_best, restart;

    /* In mixed precision, `iterations` is only the coarse part of one. The host follows it with
     * `spill` if the ring is full, and with the fine part for that slot, odd or even. */
    struct plan spill, (*fine_parts)[2];
    int most_in_batch;
};

/* Hands the totals of the last step to one of the updates in kernels/cg/scalars.h. */
static inline void update_with_totals(struct plan *plan, const struct cg *cg, enum cg_update which)
{
    plan_then(plan, (struct scalar_update){&cg_updater, which, cg->state});
}

static inline void update_beta(struct plan *plan, const struct cg *cg)
{
    update_with_totals(plan, cg, cg->m.type->varies ? CHOOSE_FLEXIBLE_BETA : CHOOSE_BETA);
}

/* iteration.c */
void add_iteration(struct plan *plan, const struct cg *cg);
void add_update_residual(struct plan *plan, const struct cg *cg);

/* fused.c. `done` counts the iterations before. */
void choose_fusion(cgsolve_device *device, struct cg *cg);
void add_fused_iteration(struct plan *plan, const struct cg *cg, int done);
void add_residual_pass(struct plan *plan, const struct cg *cg, int done);
int64_t iteration_bytes(const struct cg *cg);
bool is_small(const cgsolve_device *device, const struct linear_operator *a);

/* mixed.c. Its vectors lie in this many of the workspace's, from the second p on. */
enum { IDLE_VECTORS = 5 };
struct ring ring_for(const struct cg *cg);
void add_mixed_beginning(struct plan *plan, const struct cg *cg, struct restart in, int form);
void add_spill(struct plan *plan, const struct cg *cg, struct restart in);
/* Brings the ring's sum within reach of a step on CG's rows, and returns the form that reads it. */
int add_ring_crossing(struct plan *plan, const struct cg *cg, struct restart *in);
void add_coarse_part(struct plan *plan, const struct cg *cg);
void add_fine_part(struct plan *plan, const struct cg *cg, int done, int slot);

/* restart.c */
struct configuration plan_configuration(struct arena *memory, const struct cg *cg);
void add_one_iteration(struct plan *plan, const struct cg *cg, int done); /* if it is not mixed */
void add_candidate(struct plan *plan, const struct cg *cg, double *candidate);
