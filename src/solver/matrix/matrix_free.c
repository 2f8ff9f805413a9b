/* The caller's own product as an operator. */
#include "kernels/callers/kernels.h"
#include "kernels/cg/kernels.h"
#include "kernels/runtime/call.h"
#include "solver/matrix/stored.h"

struct matrix_free {
    struct call call;
    struct cg_state *state;
    double *spare;
};

static void add_call(struct plan *plan, const struct linear_operator *a, const double *in,
                     double *out)
{
    struct call call = ((const struct matrix_free *)a->own)->call;
    call.in = in;
    call.out = out;
    plan_add(plan, STEP(CALL, vector_shape(a->n, F64), call));
}

static void add_product(struct plan *plan, const struct linear_operator *a, struct array p, void *q)
{
    struct cg_state *state = ((const struct matrix_free *)a->own)->state;
    const struct shape rows = vector_shape(a->n, F64);
    add_call(plan, a, p.data, q);
    plan_add(plan, STEP(SURVEY_OUTPUT, rows, {state, p.data, q}));
    plan_skip_last(plan, &state->has_q_units);
    plan_then(plan, (struct scalar_update){&cg_updater, CHOOSE_Q_UNITS, state});
    plan_add(plan, STEP(TAKE_Q, rows, {state, p.data, q}));
}

/* The caller multiplies the very x that it will get back. */
static void add_true_residual(struct plan *plan, const struct linear_operator *a,
                              struct residual_vectors vectors)
{
    const struct matrix_free *own = a->own;
    const struct shape rows = vector_shape(a->n, F64);
    plan_add(plan, STEP(GIVE_X, rows, {own->state, vectors.x, own->spare}));
    add_call(plan, a, own->spare, vectors.r);
    plan_add(plan, STEP(TAKE_RESIDUAL, rows, {own->state, vectors.x, vectors.r}));
}

struct linear_operator matrix_free_operator(struct stored_matrix *a, struct cg_state *state,
                                            double *spare)
{
    const struct matrix_free own = {prepare_call(&a->memory, &a->product, "operator", a->n), state,
                                    spare};
    return (struct linear_operator){a->n, a->known,
                                    .own = arena_host_copy(&a->memory, &own, sizeof own),
                                    add_product, add_true_residual};
}
