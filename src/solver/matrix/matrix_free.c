/* The caller's own product as an operator. */
#include "kernels/callers/kernels.h"
#include "kernels/cg/kernels.h"
#include "solver/matrix/callers_map.h"
#include "solver/matrix/stored.h"

struct matrix_free {
    struct callers_map map;
    struct cg_state *state;
    double *spare;
};

static void add_product(struct plan *plan, const struct linear_operator *a, struct array p, void *q)
{
    const struct matrix_free *own = a->own;
    struct cg_state *state = own->state;
    const struct shape rows = all_rows(a, F64);
    add_map(plan, &own->map, p.data, q);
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
    const struct shape rows = all_rows(a, F64);
    plan_add(plan, STEP(GIVE_X, rows, {own->state, vectors.x, own->spare}));
    add_map(plan, &own->map, own->spare, vectors.r);
    plan_add(plan, STEP(TAKE_RESIDUAL, rows, {own->state, vectors.x, vectors.r}));
}

struct linear_operator matrix_free_operator(struct stored_matrix *a, struct cg_state *state,
                                            double *spare)
{
    const struct matrix_free own = {
        prepare_map(&a->memory, &a->product, "operator", a->n, a->partition), state, spare};
    return (struct linear_operator){
        a->n,        a->whole.n,       a->partition,
        a->window,   a->known,         .own = arena_host_copy(&a->memory, &own, sizeof own),
        add_product, add_true_residual};
}
